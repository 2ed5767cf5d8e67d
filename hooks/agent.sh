# What a coding client's settings run: agent.sh CLIENT [if-foreground-call | if-any-call | unserved]
# It never fails, since some clients take a failure for a denial.

state=${0%/install/*}
# Only Claude Code tells its process. For the others, anyone's call counts.
if [ "$1" = claude ]; then client_pid=${CLAUDE_PID-}; else client_pid='*'; fi

# An event that only closes shell calls has nothing to do while none is open.
has_work() {
  case ${client_pid:+$1} in
    if-foreground-call) set -- "$state"/calls/$client_pid-fg-* ;;
    if-any-call) set -- "$state"/calls/$client_pid-* ;;
    *) return 0 ;;
  esac
  [ ! -e "$1" ] || return 0
  # A session that has worked in another repository may have a call open on that board.
  set -- "$state"/calls/.$client_pid-abroad
  [ -e "$1" ]
}

# Our MCP server gets this session's events too, and has put up a sign that it answers them.
is_served() {
  sign=$state/served/${CLAUDE_PID-}/server
  # Cursor runs Claude Code's command hooks, and may have been started in its shell.
  [ "$1" = claude ] && [ -f "$sign" ] && [ -z "${CURSOR_VERSION-}" ] || return
  if [ "${2-}" = unserved ]; then
    # A session starts or ends. A sign that a killed one left must not count for the next with its pid.
    rm -f "$sign"
    return 1
  fi
  # shellcheck disable=SC3013 # Every sh has -nt.
  { read -r server && IFS= read -r settings; } 2>/dev/null <"$sign" &&
    kill -0 "$server" 2>/dev/null && [ -f "$settings" ] && [ ! "$settings" -nt "$sign" ]
}

# "majordomus doctor" asks for the answer that proves the program runs.
[ -z "${MAJORDOMUS_PROBE-}" ] || set -- pre-commit

if ! is_served "$@" && has_work "${2-}" &&
  [ -f "$state/install/start.sh" ] && . "$state/install/start.sh" && find_program; then
  run_program "$1"
else
  # A client reports a hook that leaves its payload unread.
  cat >/dev/null
fi
exit 0
