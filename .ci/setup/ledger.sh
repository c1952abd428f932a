# The ledger tests compare signatures with ssh-keygen, and pass lines through jq.
apt_install openssh-client jq
