#!/bin/sh
# Checks that no command's time or memory grows faster than its job. Appends a claim for each family
# of commands to $LEDGER, by default the project's, and prints a row for each command.
# Needs `bench`, git, jq, python3, ssh-keygen and user namespaces. Arguments go to `bench claim`.
# $FAMILIES may name some of the families below.
#
# Method. make.sh makes seeded inputs at a usual size and at ten times that. Each command is a
# scenario of bench.toml, in which the large job is the engine and the usual one its rival, so one
# command that grows too fast fails the claim under its own name. Time is the CPU time of the process
# tree, the best of two rounds after a warm-up, and memory is its peak in the warm-up. Linear growth
# gives a ratio of 10, or less where start-up counts, and a square law 100. The bounds are 15 for
# time, which leaves room for sorting and for processor caches, and 11 for memory. On long
# ledgers there is also a budget of memory, which a command that held every record would exceed.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
# What it costs to make a file on a disk depends on how many were deleted lately.
[ -n "${TMPDIR-}" ] || [ ! -d /dev/shm ] || export TMPDIR=/dev/shm

mkdir -p ../../data/benchmarks/growth
line=../../data/benchmarks/growth/line.json
for family in ${FAMILIES:-clips ledger reports items length races formats codegen}; do
    rm -f $line
    try bench claim --ledger "$LEDGER" --corpus "growth-$family.toml" --output $line "$@" >/dev/null
    jq -r -f rows.jq $line
done
exit "$worst"
