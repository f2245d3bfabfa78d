from chiasm.base import memo


def test_a_value_is_computed_once_until_the_cache_is_full(monkeypatch):
    monkeypatch.setattr(memo, "_MOST_ENTRIES", 2)
    asked = []
    upper = memo.memoised(lambda word: asked.append(word) or word.upper())
    assert "".join(map(upper, "ababca")) == "ABABCA"
    assert "".join(asked) == "abca"
