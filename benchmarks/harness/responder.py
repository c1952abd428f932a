"""A served tool that answers at once."""

import os

os.write(1, b'{"ready":true}\n')
while request := os.read(0, 4096):
    os.write(1, request[: request.index(b",")] + b',"text":"ok"}\n')
