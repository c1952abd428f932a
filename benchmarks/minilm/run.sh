#!/bin/sh
# Claims MiniLM in int8 against fp32 on a table of sentences. Arguments go to `bench claim`, which fetches the models.
# Needs `bench`, and a python3 with onnxruntime and tokenizers 1.0 or later.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
bench corpus fetch minilm.toml
claims minilm "$@"
