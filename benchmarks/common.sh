# shellcheck shell=sh
# Sourced by each suite's run.sh, in its own folder.

# claims "NAME..." [ARGUMENT...]: a claim on each manifest NAME.toml, going on after a loss.
# Returns the first status that is not 0.
claims() {
    names=$1 status=0
    shift
    for name in $names; do
        bench claim --ledger "${LEDGER:-../../ledger.jsonl}" --corpus "$name.toml" "$@" && code=0 || code=$?
        [ "$status" != 0 ] || status=$code
    done
    return "$status"
}
