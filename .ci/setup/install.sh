# shellcheck shell=bash
# Real readers of the completions, the manual pages and the JSON Schemas.
apt_install fish zsh mandoc
pip_install check-jsonschema
