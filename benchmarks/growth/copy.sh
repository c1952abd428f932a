#!/bin/sh
# copy.sh SCALE FOLDER NEEDS: copies the project of that size into FOLDER, with its many clips or its long ledgers.
# The jobs write to their project, and a replay may not write to the repository.
set -eu
made=../../data/benchmarks/growth/$1
mkdir "$2/tmp" "$2/project"
[ "$3" = nothing ] || cp -a "$made/project/." "$made/$3/." "$2/project"
