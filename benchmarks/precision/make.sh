#!/bin/sh
# Builds the program that the races time.
set -eu
cd "$(dirname "$0")"
mkdir -p ../../data/benchmarks/precision
cc -O1 -o ../../data/benchmarks/precision/search search.c
