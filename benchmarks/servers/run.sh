#!/bin/sh
# Claims on servers: nginx against Python's, our load beside wrk's, a stall that must fail its p99, and two
# quantisations of a language model. Needs `bench`, nginx, wrk, jq, llama-server and python3.
# Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims "${CLAIMS:-nginx-python nginx-wrk stall-p99 smollm2-sums}" "$@"
