#!/usr/bin/env bash
# Makes the image bench-codeclone from Debian's Python on this machine, with no container registry.
set -euo pipefail
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
mkdir -m 1777 "$root/tmp"

python=$(readlink -f /usr/bin/python3)
library=/usr/lib/${python##*/}
python3 -m pip install -q --no-compile --only-binary :all: --python-version "${python##*python}" --target "$root/opt/codeclone" \
    codeclone==2.0.2 orjson==3.13.0 rich==15.0.0 pygments==2.21.1 packaging==26.4 markdown-it-py==4.4.0 mdurl==0.1.2
"$python" -m compileall -q -s "$root" -p / "$root/opt/codeclone"
sed -i "1s|.*|#!$python|" "$root/opt/codeclone/bin/codeclone"
{
    printf '%s\n' "$python" "$library" /usr/lib/locale/C.utf8
    ldd "$python" "$library"/lib-dynload/*.so | grep -o '/[^ ]*\.so[^ :]*' | grep -v lib-dynload
} | sort -u | tar -ch -T - 2> /dev/null | tar -x -C "$root"
tar -C "$root" -c . | docker import --change 'ENV PATH=/opt/codeclone/bin:/usr/bin' --change 'ENV PYTHONPATH=/opt/codeclone' - bench-codeclone
