# shellcheck shell=bash
# The tools that docs/race.md races, and a wheel for the installers.
apt_install ripgrep fd-find tcc gcc libc6-dev sqlite3
command -v node > /dev/null || apt_install nodejs
export RACE_TOOLS=$CI_CACHE/race
[[ -x $RACE_TOOLS/bin/duckdb ]] ||
    micromamba create -q -y -p "$RACE_TOOLS" -c conda-forge python=3.12 pip ruff flake8 black uv duckdb-cli
[[ -d $RACE_TOOLS/wheels ]] || "$RACE_TOOLS/bin/pip" download -q --only-binary :all: -d "$RACE_TOOLS/wheels" idna
