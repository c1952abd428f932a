"""grow.py COUNT < LINE: prints a ledger of that many copies of the line, each the parent of the next."""

import hashlib
import re
import sys

line = sys.stdin.read()
body = line[len('{"body":') : line.rindex(',"id":"')]
before, after = re.split(r'"parents":\[[^]]*\]', body, maxsplit=1)
parent = ""
for _ in range(int(sys.argv[1])):
    body = f'{before}"parents":[{parent}]{after}'
    parent = f'"sha256:{hashlib.sha256(body.encode()).hexdigest()}"'
    print(f'{{"body":{body},"id":{parent},"sigs":[]}}')
