# shellcheck shell=bash
# Two codecs, real pictures, and a published implementation of BD-rate.
apt_install libjpeg-turbo-progs webp
pip_install bjontegaard pillow
export LOSSY_PICTURES=$CI_CACHE/lossy/skimage/data
[[ -d $LOSSY_PICTURES ]] || pip_install --no-deps --no-compile --target "$CI_CACHE/lossy" scikit-image==0.25.2
