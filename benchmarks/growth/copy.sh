#!/bin/sh
# copy.sh SCALE FOLDER: copies the project of that size into FOLDER.
# The jobs write to their project, and a replay may not write to the repository.
set -eu
mkdir "$2/tmp"
cp -a "../../data/benchmarks/growth/$1/project" "$2"
