#!/usr/bin/env bash
# Puts the archive of the release $REF of $REPOSITORY into $RUNNER_TEMP/bench/bin, if there is one for this machine.
# Otherwise it gives the key under which a build of the action's own source is cached.
set -eo pipefail

case "$(uname -s) $(uname -m)" in
"Linux x86_64") target=x86_64-unknown-linux-gnu ;;
"Linux aarch64") target=aarch64-unknown-linux-gnu ;;
"Darwin arm64") target=aarch64-apple-darwin ;;
*) target=none ;;
esac
archive=bench-$target.tar.gz
release=$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$REF
download=$(mktemp -d "$RUNNER_TEMP/download.XXXXXX")
sha256() { if command -v sha256sum > /dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }
fetch() { curl --fail --silent --location --retry 3 --output "$download/$1" "$release/$1"; }

if [[ $REF == v[0-9]* ]] && fetch SHA256SUMS && fetch "$archive"; then
    if ! grep -qxF "$(cd "$download" && sha256 "$archive")" "$download/SHA256SUMS"; then
        echo "error: $archive of $REF does not have the hash that its release lists" >&2
        exit 2
    fi
    mkdir -p "$RUNNER_TEMP/bench/bin"
    tar -xzf "$download/$archive" -C "$RUNNER_TEMP/bench/bin" bench
else
    cd "$(dirname "$0")/.."
    source=$(find Cargo.toml Cargo.lock crates -type f | LC_ALL=C sort | while IFS= read -r file; do sha256 "$file"; done | sha256)
    # A program that was built on a newer image may need a newer C library.
    echo "key=bench-$(uname -s)-$(uname -m)-${ImageOS:-}-${source%% *}" >> "$GITHUB_OUTPUT"
fi
