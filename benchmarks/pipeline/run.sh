#!/bin/sh
# Expands the Rholang corpora, sweeps the repair engine over length, and makes a claim on each of its targets.
# Needs `bench`, aspell, hunspell, and the programs of RChain and F1R3FLY: from GitHub, or from the folder that MIRROR names.
# Arguments go to `bench claim` and `bench sweep`. LEDGER names another ledger than the project's.
set -eu
. "$(dirname "$0")/../common.sh"
mirror=${MIRROR:+$(cd "$MIRROR" && pwd)}
cd "$(dirname "$0")/../.."

expand() {
    name=$1
    shift
    try bench corpus import "corpora/rholang-recipes/$name.toml" --task repair --name "rholang-$name" --root data/rholang "$@"
}

claim() {
    name=$1
    shift
    try bench claim --ledger "$LEDGER" --corpus "corpora/rholang-$name.toml" "$@"
}

# The last three are broken copies of fetched programs. Their manifests are committed, as hashes and sources alone,
# and were made by `expand NAME --holdout 0.7`.
for name in valid fixes f1r3fly real real-syntax f1r3fly-slips; do
    try bench corpus fetch "corpora/rholang-$name.toml" ${mirror:+--mirror "$mirror"}
done
for name in syntax types synthetic syntax-50 types-50 mixed-50 typos adversarial f1r3fly-types short; do
    expand "$name"
done

# The sweep comes first, so that the claim on the whole corpus is its latest attempt.
try bench sweep --ledger "$LEDGER" --corpus corpora/rholang-synthetic.toml \
    --property lines --values 10,25,50,100,200,500,1000 --sample 200 --rounds 3 "$@"

# These are held to budgets and have no race to decide, so one round is enough for the long ones.
for name in syntax types synthetic f1r3fly-types; do
    claim "$name" --rounds 1 "$@"
done
for name in syntax-50 types-50 mixed-50 real real-syntax f1r3fly-slips fixes valid f1r3fly small adversarial; do
    claim "$name" "$@"
done
claim typos --reference spellbook "$@"
claim f1r3fly --engine repair-fast "$@"
claim f1r3fly --engine repair-spelling --reference spellbook --reference aspell --reference hunspell "$@"
claim f1r3fly --config benchmarks/pipeline/bench.toml "$@"
claim real-syntax --config benchmarks/pipeline/bench.toml --option gated=first_line "$@"
exit "$worst"
