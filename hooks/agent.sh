# What a coding client's settings run: agent.sh CLIENT [if-foreground-call | if-any-call]
# It never fails, since some clients take a failure for a denial.

state=${0%/install/*}

has_open_call() {
  set -- "$1/calls/$CLAUDE_PID-$2"*
  [ -e "$1" ]
}

# An event that only closes shell calls has nothing to do while none is open.
has_work() {
  case ${CLAUDE_PID:+$1} in
    if-foreground-call) kind=fg- ;;
    if-any-call) kind= ;;
    *) return 0 ;;
  esac
  has_open_call "$state" "$kind" && return
  # The agent's shell may have gone into another repository.
  [ "$PWD" != "${CLAUDE_PROJECT_DIR:-$PWD}" ] &&
    has_open_call "$(git rev-parse --git-common-dir 2>/dev/null)/majordomus" "$kind"
}

# "majordomus doctor" asks for the answer that proves the program runs.
[ -z "${MAJORDOMUS_PROBE-}" ] || set -- pre-commit

if has_work "${2-}" && [ -f "$state/install/start.sh" ] && . "$state/install/start.sh" && find_program; then
  run_program "$1"
else
  # A client reports a hook that leaves its payload unread.
  cat >/dev/null
fi
exit 0
