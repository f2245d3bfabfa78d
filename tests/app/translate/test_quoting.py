"""Quotation marks and brackets, from the source to its translation. The text is model-written."""

import re
from random import Random

import pytest

import chiasm
from chiasm.text.marks import CLOSERS, enclosures
from chiasm.text.prose import Prose

from support.tiny import example_lines, write_sides


def trained(folder, marks, more=()):
    """Every fourth pair is speech, which the target sets in these marks."""
    pairs = [*zip(example_lines("fr"), example_lines("en"), strict=True)]
    pairs += [(f"Il dit : « {f} »", f"He says: {marks[:1]}{e}{marks[1:]}") for f, e in pairs[::4]]
    sides = write_sides(folder, *zip(*pairs, *more, strict=True))
    return chiasm.train(*sides, folder / "model", tune=False, exact_matches=False, threads=1)


@pytest.fixture(scope="module")
def quoting(tmp_path_factory):
    more = [(f"Le fichier %s est {f}.", f"The file “%s” is {e}.") for f, e in [("là", "here")] * 5]
    return trained(tmp_path_factory.mktemp("quoting"), "“”", more)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Il dit : « Je vois le chat. »", "He says: “I see the cat.”"),
        ('Je vois le "chat noir".', "I see the “black cat”."),
        ("Je vois le chat (Noir).", "I see the cat (black)."),
        ("Il dit : „Je vois le ‚chat‘.“", "He says: “I see the ‘cat’.”"),
        ('Il dit : "Je vois le "chat"."', "He says: “I see the ‘cat’.”"),
        ("« Je vois le chat. Je vois Marie. »", "“I see the cat. I see Marie.”"),
        ("Il dit : «Je vois le chat.", "He says: “I see the cat."),
        ('Je vois le chat." Je vois Marie.', "I see the cat.” I see Marie."),
        ("Je vois le « <b>chat</b> ».", "I see the “<b>cat</b>”."),
        ('Je vois 5" chat 3" :-)', 'I see 5" cat 3" :-)'),
        ("Je vois '(' chat.", "I see “(” cat."),
        ("Je vois Zqa' fichier Zqb' là.", "I see Zqa' file Zqb' here."),
        ('Je vois x="chat".', 'I see x="cat".'),
        ('Je vois f("chat").', 'I see f("cat").'),
        ("Le fichier %d est là.", "The file “%d” is here."),
        ("(Le fichier %d est là.)", "(The file “%d” is here.)"),
        ("Le fichier « %d » est là.", "The file “%d” is here."),
    ],
)
def test_marks_go_round_their_words_in_the_targets_style(quoting, line, expected):
    assert quoting.translate(line).text == expected


def test_a_target_that_writes_no_quotation_marks_gets_none(tmp_path):
    model = trained(tmp_path, "")
    assert model.translate("Il dit : « Je vois le chat. »").text == "He says: I see the cat."
    assert model.translate("« Zqa Zqb, ».").text == "Zqa Zqb."
    assert model.translate('Je vois le "chat" (noir).').text == "I see the cat (black)."


def test_the_sources_marks_stay_if_the_corpus_has_none(model):
    assert model.translate("Je vois le „chat noir“.").text == "I see the „black cat“."


@pytest.mark.parametrize("seed", range(40))
def test_every_translation_encloses_the_same_names(quoting, seed):
    rng, names = Random(seed), iter(f"Zq{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")

    def phrase(depth):
        words = [*rng.choice(example_lines("fr")).rstrip(".!? ").lower().split()[:4], next(names)]
        for _ in range(rng.randint(0, depth)):
            opening, closing = rng.choice(["«»", "()", "[]", "„“"])
            words.append(opening + phrase(depth - 1) + closing)
        return " ".join(rng.sample(words, len(words)))

    def enclosed(text, opening, closing):
        stack, found = [set()], []
        for token in re.findall(f"Zq.|[{opening}{closing}]|[][()]", text):
            if token in f"{opening}([":
                stack.append(set())
            elif token in f"{closing})]":
                found.append(sorted(stack.pop()))
            else:
                stack[-1].add(token)
        assert len(stack) == 1
        return sorted(found)

    line = phrase(2)
    for found in quoting.nbest(line, 20):
        assert enclosed(found.text, "“‘", "”’") == enclosed(line, "«„", "»“"), found.text


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("“He said ‘no’ (twice).”", ["“”", "‘’", "()"]),
        ("the dogs’ toys, the '90s, a 5\" nail, Home » Page", []),
        ("(the ‘90s) and `a' too", ["()", "`'"]),
        ("go.’” Then “‘he", ["’", "”", "“", "‘"]),
        ("»Ja« und « oui » und ”jo”", ["»«", "«»", "””"]),
        ('("a" "b")', ["()", '""', '""']),
    ],
)
def test_which_marks_pair_up(line, expected):
    sentence = Prose.learn([["a"]], None)[0].analyse(line)
    found = (
        [sentence.words[at] for at in own[:2] if at is not None] for own in enclosures(sentence)
    )
    assert list(map("".join, found)) == expected


@pytest.mark.parametrize("seed", range(50))
def test_pairs_never_cross(seed):
    rng = Random(seed)
    line = Prose.learn([["a"]], None)[0].analyse("".join(rng.choices("aa  .5\"'“”„«»‘’()", k=40)))
    ends = [own[:2] for own in enclosures(line)]
    marks = [at for own in ends for at in own if at is not None]
    pairs = [own for own in ends if None not in own]
    assert len(marks) == len({*marks})
    assert all(line.words[end] in CLOSERS[line.words[start]] for start, end in pairs)
    assert not any(a < c < b < d for a, b in pairs for c, d in pairs)
