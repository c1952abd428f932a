#!/bin/sh
# quantise.sh FOLDER: makes both quantisations of the model there.
set -eu
python3 -m venv "$1/venv"
"$1/venv/bin/pip" install --quiet gguf==0.19.0 safetensors==0.8.0
"$1/venv/bin/python" quantise.py "$1"
