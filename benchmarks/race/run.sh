#!/bin/sh
# Claims the races that docs/race.md describes, on data that it fetches. Arguments go to `bench claim`.
# Needs `bench`, rg, fdfind, ruff, flake8, black, uv, pip, python, node, tcc, gcc, sqlite3 and duckdb.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"

names=
for manifest in corpora/*.toml; do
    bench corpus fetch "$manifest"
    names="$names ${manifest%.toml}"
done
claims "$names" "$@"
