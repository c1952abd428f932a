#!/bin/sh
# Claims `bench corpus verify` against sha256sum on many small files, and against openssl on a few large ones.
# The files are in the page cache. Needs `bench`, openssl and 2.5 GB of disk. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims "small-sha256sum large-openssl" "$@"
