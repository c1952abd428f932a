"""`python -m benchclaim` is the adapter for expressions, as it is where `bench` supplies the module."""

import sys

from .adapter import main

main(sys.argv[1:])
