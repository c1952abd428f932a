#!/usr/bin/env bash
# A RUSTC_WRAPPER that adds coverage to our own crates alone. The fuzzer is then steered by our
# code, and the dependencies that the workspace has built are used as they are.
# Build scripts and the derive macro run in the build, where there is no fuzzer to link with.
if [[ ${CARGO_PKG_NAME:-} == benchclaim-* && ${CARGO_CRATE_NAME:-} != @(build_script_*|benchclaim_no_schema) ]]; then
    set -- "$@" --cfg fuzzing -C passes=sancov-module
    for coverage in level=4 inline-8bit-counters pc-table trace-compares; do
        set -- "$@" -C "llvm-args=-sanitizer-coverage-$coverage"
    done
fi
exec "$@"
