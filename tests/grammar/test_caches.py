"""A cache's size changes no result, and what was found in one outlives it."""

import pytest

import chiasm

from support.tiny import example_lines, small_caches, tiny_model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("caches"), 120, 1).path


@pytest.mark.parametrize("size", [0, 5000, 100_000])
def test_forests_are_the_same_after_their_rules_have_left_the_caches(folder, size):
    lines = example_lines("fr")[120:128] * 2

    def best():
        model = chiasm.load(folder)
        forests = [model.forest(line, with_lm=True) for line in lines]
        return [forest.kbest(5) for forest in forests]

    expected = best()
    assert all(expected)
    with small_caches(size):
        assert best() == expected
