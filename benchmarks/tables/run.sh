#!/bin/sh
# Claims BLEU over 100,000 sentences against sacrebleu, and the import of a table of a million rows.
# Needs `bench`, 1 GB of disk, and a python3 with sacrebleu, which ../run.sh installs. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims "bleu-sacrebleu million-rows" "$@"
