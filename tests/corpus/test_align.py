"""`align` as a whole, from Python and from the command line."""

from itertools import islice
from random import Random

import numpy as np
import pytest

from chiasm.base.errors import InputError
from chiasm.base.files import read_lines
from chiasm.corpus.align.aligner import MAX_ALIGNED_WORDS, align
from chiasm.corpus.align.runs import by_words
from chiasm.corpus.links import Links
from chiasm.eval.aer import GoldLinks, read_gold, score_links
from chiasm.text.encoded import Text


def planted(pairs, seed=0, lengths=(3, 12)):
    """Word-for-word translations, cut in two and swapped, with an untranslated word put in."""
    rng = Random(seed)
    sources, targets, gold = [], [], []
    for _ in range(pairs):
        words = rng.sample(range(200), rng.randint(*lengths))
        cut = rng.randrange(len(words))
        order = [*range(cut, len(words)), *range(cut)]
        order.insert(rng.randrange(len(order)), None)
        sources.append([f"f{word}" for word in words])
        targets.append(["um" if i is None else f"e{words[i]}" for i in order])
        links = {(i, j) for j, i in enumerate(order) if i is not None}
        gold.append(GoldLinks(links, links))
    return sources, targets, gold


def links_of(sources, targets, **options):
    return align(Text.of(sources), Text.of(targets), **options)


@pytest.mark.parametrize(("seed", "lengths"), [(0, (3, 12)), (1, (3, 12)), (2, (30, 60))])
def test_planted_links_are_recovered(seed, lengths):
    sources, targets, gold = planted(400, seed, lengths)
    assert (
        score_links(zip(links_of(sources, targets).sentences(), gold, strict=False)).error_rate
        < 0.02
    )


def test_an_unseen_form_is_linked_by_its_stem():
    sources, targets, _ = planted(200)
    sources += [["hunde"], ["katzen"]] * 10 + [["Hundes"], ["Katze"]]
    targets += [["hound"], ["kitten"]] * 10 + [["kittens", "um", "hounds"]] * 2
    links = links_of(sources, targets)
    assert (links.sentence(220), links.sentence(221)) == ([(0, 2)], [(0, 0)])


def test_names_seen_once_are_linked_by_their_spelling():
    sources, targets, _ = planted(200)
    links = links_of([*sources, ["Zoë", "Kim"]], [*targets, ["Kim", "Zoe"]])
    assert links.sentence(200) == [(0, 1), (1, 0)]


def test_a_rare_compound_is_linked_to_both_its_parts():
    sources, targets, _ = planted(400)
    for k in range(20):
        sources += [["f1", f"{k}compound", "f2"], ["f3", f"{k}compound", "f4"]]
        parts = [f"e{k + 10}", f"e{k + 50}"]
        targets += [["e1", *parts, "e2"], ["e3", *parts, "e4"]]
    links = links_of(sources, targets)
    whole = [links.sentence(n) == [(0, 0), (1, 1), (1, 2), (2, 3)] for n in range(400, 440)]
    assert np.mean(whole) > 0.7


def test_threads_do_not_change_the_links():
    rng = Random(0)  # Noise, where the least change in a count would tip some link over.
    sides = [[rng.choices("abcdefgh", k=rng.randint(1, 9)) for _ in range(4500)] for _ in range(2)]
    first, *others = (list(links_of(*sides, threads=n).lines()) for n in (1, 1, 4, 4))
    assert any(first)
    assert all(other == first for other in others)


def test_the_longest_pair_is_aligned_and_a_longer_one_skipped(caplog):
    sentences = [
        [str(k) for k in range(size)] for size in (MAX_ALIGNED_WORDS + 1, MAX_ALIGNED_WORDS)
    ]
    links = links_of(sentences, sentences)
    assert links.sentence(0) == []
    assert links.sentence(1) == [(k, k) for k in range(MAX_ALIGNED_WORDS)]
    assert "1 of 2 pairs unaligned, the first on line 1" in caplog.text


def test_lopsided_pairs_do_not_spoil_the_rest():
    sources, targets, gold = planted(300)
    sources += [["f1"], ["f2"] * MAX_ALIGNED_WORDS]
    targets += [["e1", "e3"] * (MAX_ALIGNED_WORDS // 2), ["e2"]]
    links = links_of(sources, targets).select(np.arange(302) < 300)
    assert score_links(zip(links.sentences(), gold, strict=False)).error_rate < 0.02


def test_bad_calls_are_refused():
    with pytest.raises(InputError, match="'grow' is not a heuristic"):
        links_of([["a"]], [["x"]], heuristic="grow")
    with pytest.raises(InputError, match="source text has 2 lines but the target text has 1"):
        links_of([["a"], ["b"]], [["x"]])


def test_empty_sides_get_empty_lines_and_one_notice(run, write):
    result = run("align", write("f", "a b\n\nc\n"), write("e", "x y\nz\n\n"))
    assert result.stdout == "0-0 1-1\n\n\n"
    assert result.stderr.count("\n") == 1
    assert "2 of 3 pairs" in result.stderr


@pytest.mark.parametrize("text", ["", "\n\n"])
def test_nothing_to_align(run, write, text):
    assert run("align", write("f", text), write("e", text)).stdout == text


def test_only_newlines_end_pairs_and_any_space_ends_words(run, write):
    source = write("f", "\ufeffa\rb\n c\u2028<s> \xa0 |||\x85[X]\t\r\n")
    result = run("align", source, write("e", "a b\nc <s> ||| [X]"))
    assert result.stdout == "0-0 1-1\n0-0 1-1 2-2 3-3\n"


def test_files_of_unequal_length_are_refused(run, write):
    source, target = write("f", "a\nb\nc\n"), write("e", "x\ny\n")
    assert (
        f"{source} has 3 lines but {target} has 2" in run("align", source, target, status=2).stderr
    )


@pytest.mark.parametrize(
    ("heuristic", "expected"), [("grow-diag-final-and", 2), ("forward", 2), ("reverse", 1)]
)
def test_a_compound_takes_two_links_unless_the_heuristic_forbids(
    run, write, tmp_path, heuristic, expected
):
    sources, targets, _ = planted(200)
    source = write("f", "".join(f"{' '.join(words)}\n" for words in sources) + "Eisbär\n" * 20)
    target = write("e", "".join(f"{' '.join(words)}\n" for words in targets) + "polar bear\n" * 20)
    run("align", source, target, "--heuristic", heuristic, "-o", tmp_path / "links.gz")
    links = Links.read(tmp_path / "links.gz", Text.read(source), Text.read(target), source)
    assert len(links.sentence(200)) == expected


def test_error_rate_on_a_slice_of_the_hansards(shared):
    folder = shared / "data" / "hansards-links"
    gold = read_gold(folder / "gold")
    sides = [islice(read_lines(folder / f"text.{side}.xz"), 10_000) for side in ("fr", "en")]
    links = links_of(*(map(str.split, side) for side in sides))
    assert score_links(zip(links.sentences(), gold, strict=False)).error_rate < 0.11


def test_each_sign_of_a_katakana_word_gets_its_links():
    def in_order(source, target):
        assert target.sentence(0) == ["を", "ファイル", "メニュー"]
        return Links.of([(n, n) for n in range(size)] for size in source.lengths.tolist())

    sources = [["the", "file", "menu"], *[["file"], ["menu"]] * 2]
    targets = ["をファイルメニュー", *["ファイル", "メニュー"] * 2]
    links = by_words(in_order, Text.of(sources), Text.of(map(list, targets)))
    assert links.sentence(0) == [(0, 0), *((1 + n // 4, 1 + n) for n in range(8))]
    assert links.sentence(4) == [(0, n) for n in range(4)]
