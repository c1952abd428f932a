# shellcheck shell=bash
# libFuzzer, which the fuzz targets depend on, is C++.
apt_install g++
