# shellcheck shell=bash
# Real Git LFS, and a TLS server with an authority of its own.
apt_install git-lfs openssl
