# The outside spell checkers that the repair task's references drive.
apt_install aspell aspell-en hunspell
