"""JSON of any depth. A derivation can nest deeper than `json.dumps` may recurse."""

import json
from collections.abc import Iterator
from typing import Any


def json_text(value: object, **options: Any) -> str:
    """Like `json.dumps` with `ensure_ascii=False`, on one line. Keys must be strings."""
    encoder = json.JSONEncoder(ensure_ascii=False, **options)
    try:
        return encoder.encode(value)
    except RecursionError:  # From Python 3.12, `sys.setrecursionlimit` does not lift this limit.
        return "".join(_pieces(value, encoder))


def _pieces(root: object, encoder: json.JSONEncoder) -> Iterator[str]:
    """Encodes iteratively. The stack has each open container's closing bracket and its members."""
    stack = [("", enumerate([("", root)]))]
    while stack:
        for number, (key, value) in stack[-1][1]:
            yield encoder.item_separator + key if number else key
            if isinstance(value, dict):
                keys = [encoder.encode(name) + encoder.key_separator for name in value]
                stack.append(("}", enumerate(zip(keys, value.values(), strict=True))))
                yield "{"
                break
            if isinstance(value, list | tuple):
                stack.append(("]", enumerate(("", item) for item in value)))
                yield "["
                break
            yield encoder.encode(value)
        else:
            yield stack.pop()[0]
