#!/bin/sh
# Times the speech scorers beside their peers, and appends a claim for each to the ledger.
# Needs `bench` and a python3 with the peers, which ../run.sh installs.
# Arguments go to `bench claim`, which fetches the public data that make.sh reads.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
try bench corpus fetch der-spyder.toml
claims "wer-jiwer normalize-whisper der-spyder der-pyannote" "$@"
