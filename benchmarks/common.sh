# shellcheck shell=sh
# Sourced by each run.sh, before it changes folder. It makes LEDGER absolute.

benchmarks=$(cd "$(dirname "$0")" && { [ -e common.sh ] || cd ..; } && pwd)
LEDGER=$(realpath -m "${LEDGER:-$benchmarks/../ledger.jsonl}")
export LEDGER

# try COMMAND...: goes on after a failure, and keeps the worst status in $worst. An error is worse than
# a loss (1), and a loss is worse than no decision (3).
worst=0
try() {
    "$@" && return || code=$?
    case "$worst:$code" in 0:* | 3:* | 1:[!3]*) worst=$code ;; esac
}

# claims "NAME..." [ARGUMENT...]: tries a claim on each manifest NAME.toml, and returns the worst status so far.
claims() {
    names=$1
    shift
    for name in $names; do
        try bench claim --ledger "$LEDGER" --corpus "$name.toml" "$@"
    done
    return "$worst"
}
