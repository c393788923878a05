#!/usr/bin/env python3
"""Asks a running `foregone serve` for a best game of Hex, and then for a batch. Usage: query_api.py URL"""

import json
import sys
from typing import Any
from urllib.parse import urlencode
from urllib.request import urlopen

API = sys.argv[1].rstrip("/") + "/api/lookup"


def lookup(game: str, position: str) -> Any:
    return json.load(urlopen(API + "?" + urlencode({"game": game, "position": position})))


line: list[str] = []
while moves := lookup("hex:4", " ".join(line))["moves"]:
    line.append(moves[0]["move"])
print("best play:", *line)

batch = {"game": "hex:4", "positions": ["a1", "b3"], "moves": False}
for answer in json.load(urlopen(API, json.dumps(batch).encode())):
    print(answer["position"], answer["outcome"])
