#!/bin/sh
# copy.sh SCALE FOLDER: copies the project of that size into FOLDER/job, beside links to its inputs.
# The jobs write to their project, and a replay may not write to the repository.
set -eu
made=$(cd "../../data/benchmarks/growth/$1" && pwd)
mkdir "$2/job" "$2/tmp"
ln -s "$made"/* "$2/job"
rm "$2/job/project"
cp -a "$made/project" "$2/job"
