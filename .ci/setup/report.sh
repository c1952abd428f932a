# shellcheck shell=bash
# The report tests open the page in Chromium, load the SQL into PostgreSQL, parse the XML and lint the workflows.
apt_install chromium curl postgresql libxml2-utils shellcheck
pip_install playwright
[[ -x $CI_CACHE/actionlint/bin/actionlint ]] || micromamba create -q -y -p "$CI_CACHE/actionlint" -c conda-forge actionlint
export PATH="$PATH:$CI_CACHE/actionlint/bin"
