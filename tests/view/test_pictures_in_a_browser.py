from itertools import combinations, product
from random import Random

import pytest

import chiasm

from support.pictured import AWKWARD, CONTROLS, SCRIPTS, copying, negation, random_derivation

BOXES = """shapes => shapes.map(shape => {
    const box = shape.getBoundingClientRect();
    return [box.left, box.top, box.right, box.bottom];
})"""


def boxes(page, selector):
    return page.eval_on_selector_all(selector, BOXES)


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def holds(outer, inner):
    return all(outer[k] <= inner[k] and inner[k + 2] <= outer[k + 2] for k in (0, 1))


def test_labels_never_overlap(page):
    for script, font in product(SCRIPTS, ["Noto Sans", "DejaVu Sans"]):
        words = SCRIPTS[script].split()
        derivation = random_derivation(Random(script), 40, words, words)
        style = f"<style>text {{ font-family: '{font}' }}</style>"
        page.set_content(style + chiasm.draw_tree(derivation).render())
        labels = boxes(page, ".word text, .empty text, .node rect")
        assert len(labels) > 100
        assert not [pair for pair in combinations(labels, 2) if overlap(*pair)], (script, font)
        [paper] = boxes(page, ".paper")
        assert all(holds(paper, label) for label in labels), (script, font)
        badges = zip(boxes(page, ".node rect"), boxes(page, ".node text"), strict=True)
        assert all(badge[0] < text[0] and text[2] < badge[2] for badge, text in badges)


def test_a_grids_labels_lie_between_its_boxes_and_its_edge(page):
    for words in map(str.split, SCRIPTS.values()):
        page.set_content(chiasm.draw_grid(copying(words)).render())
        labels, [paper], [guides] = (boxes(page, s) for s in ("text", ".paper", ".guides"))
        assert len(labels) == 2 * len(words)
        assert all(holds(paper, label) and not overlap(guides, label) for label in labels)


@pytest.mark.parametrize(("script", "leftwards"), [("chinese", False), ("arabic", True)])
def test_a_sentence_runs_the_way_that_it_is_read(script, leftwards, page):
    derivation = random_derivation(Random(0), 10, SCRIPTS[script].split(), ["word"])
    page.set_content(chiasm.draw_tree(derivation).render())
    lefts = [box[0] for box in boxes(page, ".word")]
    assert lefts[:10] == sorted(lefts[:10], reverse=leftwards)
    assert lefts[10:] == sorted(lefts[10:])


def test_a_gapped_rule_is_a_box_with_a_hole(page):
    page.set_content(chiasm.draw_grid(negation()).render())
    filled = page.eval_on_selector_all(
        ".link rect",
        """dots => dots.map(dot => document.querySelector('.node[data-node="5"] path')
            .isPointInFill(new DOMPoint(dot.x.baseVal.value, dot.y.baseVal.value)))""",
    )
    assert filled == [False, True, False, True]  # elle, ne, veut, pas
    assert holds(*boxes(page, '.node[data-node="5"]'), *boxes(page, '.node[data-node="6"]'))


def test_words_stay_text_in_a_page(page):
    page.set_content(chiasm.draw_tree(copying([*AWKWARD, *CONTROLS])).render("html"))
    shown = [*AWKWARD, *CONTROLS.values()]
    assert page.locator(".word").all_text_contents() == shown * 2
    assert page.locator("figcaption [dir]").all_text_contents() == [" ".join(shown)] * 2
    assert not page.locator("script").count()
