# shellcheck shell=bash
# The codegen tests run programs in Geno.
pip_install geno-lang==0.6.0
