#!/bin/sh
# Claims that WebP needs fewer bits than JPEG at equal PSNR, on pictures that it fetches.
# Needs `bench`, cjpeg, djpeg, cwebp and dwebp. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
bench corpus fetch webp-jpeg.toml
claims webp-jpeg "$@"
