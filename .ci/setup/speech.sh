# The speech tests make one small real claim each for asr and tts.
apt_install espeak-ng flite
pip_install pocketsphinx==5.1.1 soundfile soxr
