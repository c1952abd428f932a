#!/usr/bin/env bash
# A RUSTC_WRAPPER that adds coverage to our own crates alone. The fuzzer is then steered by our
# code, and the dependencies that the workspace has built are used as they are.
if [[ ${CARGO_PKG_NAME:-} == benchclaim-* && ${CARGO_CRATE_NAME:-} != build_script_* ]]; then
    set -- "$@" --cfg fuzzing -C passes=sancov-module
    for coverage in level=4 inline-8bit-counters pc-table trace-compares; do
        set -- "$@" -C "llvm-args=-sanitizer-coverage-$coverage"
    done
fi
exec "$@"
