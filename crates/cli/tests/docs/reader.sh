# shellcheck shell=sh
# Stands in for the reader of a page, who types its commands and watches how they end.
# $BENCH is the program, $CHECKOUT this repository, and $NOTES a folder that the test reads afterwards.

exec 2>&1
block=1 expected=0 any_verdict=false
trap 'echo "$block" > "$NOTES/block"' EXIT

# Noted in a file, since `sh -e` overlooks a failure in a pipeline.
fault() {
    echo "$*" >> "$NOTES/faults"
    return 1
}

# The id of the latest claim, which a page calls LINE.
latest_claim() {
    "$BENCH" log --kind claim -n 1 --json | sed -n 's/.*"id": *"sha256:\([0-9a-f]*\)".*/\1/p' | tail -n 1
}

# The digest that `--plan` shows for the line $1, which a page calls DIGEST.
plan_digest() {
    "$BENCH" replay "$1" --plan | sed -n 's/^Plan digest: //p'
}

bench() {
    for word; do
        shift
        case $word in
        LINE) word=$(latest_claim) ;;
        IMAGE) word=bench-test-busybox ;;
        DIGEST) word=$(plan_digest "$line_argument") ;;
        esac
        [ "${previous_word:-}" != replay ] || line_argument=$word
        previous_word=$word
        set -- "$@" "$word"
    done
    # There is no terminal at which to say yes.
    case "$*" in
    *--plan* | *--allow* | *--help*) ;;
    replay*) set -- "$@" --allow "$(plan_digest "$2")" ;;
    challenge*) set -- "$@" --allow "$("$BENCH" "$@" --plan | sed -n 's/.*"digest": *"\([0-9a-f]*\)".*/\1/p')" ;;
    # Two rounds show that a race works, and a close one would take ten seconds.
    race*\ -r\ *) ;;
    race*) set -- "$@" --runs 2 ;;
    esac

    code=0
    "$BENCH" "$@" || code=$?
    case "$any_verdict $code $*" in
    *--no-append*) case "$any_verdict $code" in true\ [13]) return ;; esac ;;
    *--shard\ *) ;;
    true\ [013]\ claim* | true\ [013]\ replay* | true\ [013]\ challenge*)
        tail -n 1 ledger.jsonl >> "$NOTES/claims"
        return
        ;;
    esac
    [ "$code" = "$expected" ] || fault "bench $* exited with $code, not $expected"
}

# The program under test stands in for a release build of it. Nothing else is built.
cargo() {
    case "$*" in
    "run --release -- "*) shift 3 && bench "$@" ;;
    *) fault "cargo $* is not run here; mark it as skipped, with the reason" ;;
    esac
}

expect_printed() {
    shown=$(cat)
    [ "$(cat "$NOTES/printed")" = "$shown" ] || fault "the page shows other output than this: $(cat "$NOTES/printed")"
}
