import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chiasm.base.json_text import json_text

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@pytest.mark.parametrize("separators", [(", ", ": "), (",", ":")])
@settings(max_examples=15, deadline=None)
@given(value=VALUES)
def test_a_deep_value_is_written_as_a_shallow_one_is(value, separators):
    depth, nested = 12_000, value
    for _ in range(depth):
        nested = [nested]
    shallow = json.dumps(value, ensure_ascii=False, separators=separators)
    assert json_text(nested, separators=separators) == "[" * depth + shallow + "]" * depth


@pytest.mark.parametrize("command", ["translate", "tree"])
def test_a_derivation_of_4900_rules(command, write, run):
    chain = "".join(f"[L{n}] ||| [L{n + 1},1] ||| [1]\n" for n in range(4899))
    options = "--grammar", write("grammar", f"{chain}[L4899] ||| a ||| b\n"), "--goal", "L0"
    line = run(command, *options, "--format", "json", input="a\n").stdout
    assert line.count('"children": [') == 4900
    assert "[" + "]}" * 4900 + ', "truncated": false, ' in line and line.endswith("]}\n")
