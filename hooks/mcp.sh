# What a coding client's list of MCP servers runs. Its PATH may have neither Node nor the program.

state=${0%/install/*}

. "$state/install/start.sh"
if find_program && [ -f "${bundle%/*}/majordomus.cjs" ]; then
  exec "$node" "${bundle%/*}/majordomus.cjs" mcp
fi
exec majordomus mcp
