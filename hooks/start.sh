# Finds Node and the program for a hook, whose PATH may have neither. The caller sets $state.

find_node() {
  [ ! -x "$node" ] || return 0
  node=node
  command -v node >/dev/null && return
  for node in /opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node "$HOME"/.volta/bin/node \
    "$HOME"/.nvm/versions/node/v[2-9]?.*/bin/node "$HOME"/.asdf/installs/nodejs/[2-9]?.*/bin/node \
    "$HOME"/.local/share/mise/installs/node/[2-9]?.*/bin/node \
    "$HOME"/.local/share/fnm/node-versions/v[2-9]?.*/installation/bin/node; do
    [ ! -x "$node" ] || return 0
  done
  return 1
}

# The spare copy is for a package that went with a cache or a Node version. One that was uninstalled stays gone.
find_bundle() {
  [ ! -f "$bundle" ] || return 0
  spare=
  case $bundle in */_npx/* | */dlx/* | */dlx-*/* | */bunx-*/*) spare=$state/install/hook.cjs ;; esac
  [ -x "$node" ] || spare=$state/install/hook.cjs
  for bundle in "$state/../../node_modules/majordomus/dist/hook.cjs" "$spare"; do
    [ ! -f "$bundle" ] || return 0
  done
  bundle=
  command -v majordomus >/dev/null
}

# Sets $node and $bundle, or names what is $missing.
find_program() {
  missing='the program'
  [ -f "$state/install/paths" ] || return
  { IFS= read -r node && IFS= read -r bundle; } <"$state/install/paths"
  find_bundle || return
  missing=Node
  find_node
}

run_program() {
  if [ -z "$bundle" ]; then
    PATH=$PATH:${node%/*} majordomus hook "$1"
  elif [ -n "${NODE_EXTRA_CA_CERTS-}" ]; then
    # Node reads these certificates at every start, and only a hook that syncs needs them.
    MAJORDOMUS_EXTRA_CA_CERTS=$NODE_EXTRA_CA_CERTS NODE_EXTRA_CA_CERTS= "$node" "$bundle" "$1"
  else
    "$node" "$bundle" "$1"
  fi
}
