"""Recursion, objects, sorting, regular expressions and JSON. The argument is the rounds."""

import json
import re
import sys


class Node:
    def __init__(self, depth: int) -> None:
        self.children = [Node(depth - 1), Node(depth - 1)] if depth else []

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.children)


def one_round(seed: int) -> int:
    numbers = [(i * 7919 + seed) % 10007 for i in range(20000)]
    seen: dict[str, int] = {}
    for word in re.findall(r"\w+", " ".join(f"w{number % 512:x}" for number in numbers)):
        seen[word] = seen.get(word, 0) + 1
    numbers.sort(key=lambda number: -number)
    return Node(13).size() + len(json.loads(json.dumps([seen, numbers]))[0]) + numbers[seed]


print(sum(map(one_round, range(int(sys.argv[1])))))
