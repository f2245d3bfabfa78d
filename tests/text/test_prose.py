"""The tokeniser and the spacing that a corpus teaches. The sentences are model-written."""

import json
import re
from random import Random

import pytest

from chiasm.text.layout import rewrapped, sentences_of
from chiasm.text.markup import parse_markup
from chiasm.text.placeholders import literals
from chiasm.text.prose import Prose
from chiasm.text.sentence import Sentence
from chiasm.text.stored import preprocessor_from_json

from support.random_text import ODD_PIECES, PIECES, random_lines

WIXARIKA = "kepem+y+ ane|ne+ki tsi p+kaxuawe|+kitsika m+k+ waniu|'ik+ xeik+a ne'uki|ta+ta p+ta y+k+"
BRIBRI = "Ye' tö i sawé̱.|Be' dör wëm.|Ie' tö kó̱ a̱.|Se' shkö.|E' dör bua'."
GERMAN = (
    "Die Lehrer*innen und Schüler:innen gehen.|Er sagt: gut.|Alle Leser*innen und Hörer:innen."
    "|Der große Hund läuft."
)
KHMER = "ខ្ញុំ\u200bទៅ\u200bផ្ទះ។|គាត់\u200bញ៉ាំ\u200bបាយ។"


def learned(lines):
    """Through JSON, as a model stores it."""
    return preprocessor_from_json(json.loads(json.dumps(Prose.learn([lines], None)[0].to_json())))


@pytest.mark.parametrize(
    ("corpus", "line", "tokens"),
    [
        (WIXARIKA, "m+y+ +ki 'ane", "m+y+ +ki 'ane"),
        (BRIBRI, "Ie' dör wa'.", "Ie' dör wa' ."),
        (GERMAN, "Die Fahrer*innen gehen: gut.", "Die Fahrer*innen gehen : gut ."),
        (GERMAN, "Der 3. große Hund.", "Der 3 . große Hund ."),
        ("वह घर गया ।|राम, सीता आए ।", "राम, वह आया । वह गया ।", "राम , वह आया । वह गया ।"),
        ("वह घर गया।|राम, सीता आए।", "वह आया। वह गया।", "वह आया । वह गया ।"),
        (KHMER, "គាត់\u200bទៅ\u200bផ្ទះ។", "គាត់ ទៅ ផ្ទះ ។"),
        ("\u200fذهب الولد، ثم عاد.\u200f|كيف حالك؟", "ثم، ذهب؟", "ثم ، ذهب ؟"),
        ("Qui est là\xa0?|Il dort.", "Il est là\xa0!", "Il est là !"),
        ("Kim said 'no' twice.|Kim ran.", "Kim said 'go' (5%).", "Kim said ' go ' ( 5 % ) ."),
    ],
)
def test_new_text_is_split_and_spaced_as_a_tiny_corpus_is(corpus, line, tokens):
    prose = learned(corpus.split("|"))
    assert prose.words(line) == tokens.split()
    assert prose.render(tokens.split()).text == line


@pytest.mark.parametrize("spelling", ["HUND", "hund", "Hu\u200bnd", "Hu\xadnd", "\u200eHund\u200f"])
def test_case_and_invisible_characters_do_not_hide_a_word(spelling):
    assert learned(GERMAN.split("|")).analyse(f"Der {spelling}").words == ["Der", "Hund"]


@pytest.mark.parametrize("seed", range(5))
def test_marked_tokens_give_any_line_back(seed):
    def plain(line):
        return " ".join(line.split()).casefold()

    odd = [piece for piece in ODD_PIECES if piece not in "\x00\x1f\x85"]
    pieces = [*PIECES, *odd, *"+*।«»￭", "%s", "<b>", "<a b='c d'>", "&amp;", "{{ a }}", "\u200f"]
    prose = learned(random_lines(seed, pieces)[: 10 * seed] + WIXARIKA.split("|"))
    for line in random_lines(seed + 10, pieces):
        if tokens := " ".join(prose.reversible(line)).split():
            assert plain(prose.restore(tokens)) == plain(line), tokens


@pytest.mark.parametrize("seed", range(50))
def test_a_translation_is_wrapped_as_often_as_its_source(seed):
    random = Random(seed)
    sides = [["x" * random.randint(1, 9) for _ in range(random.randint(1, 8))] for _ in range(2)]
    source = Sentence.of(sides[0], random.choices([" ", "\n", " \n\t"], k=8))
    wrapped = rewrapped(source, Sentence.of(sides[1]))
    assert wrapped.written == wrapped.text.split() == sides[1]
    assert "".join(re.findall(r" ?\n\t?", wrapped.text)) == re.sub("x+( (?!\n))?", "", source.text)


@pytest.mark.parametrize(
    "piece",
    [*"+'1`_", "a.", "a@", "-\t", "<a b='", "<!--", "<b>", "{a,", "%(", "www.(", "1 "],
)
def test_a_long_hostile_line_is_analysed(piece):
    """A pattern that took quadratic time would take many minutes here."""
    line = f"% {piece * (20_000 // len(piece))}ab"
    sentence = learned(WIXARIKA.split("|")).analyse(line)
    assert parse_markup(line).written() == line
    assert "".join(sentence.written).replace(" ", "") == "".join(line.split())
    assert sentences_of(sentence)[-1].stop == len(sentence.tokens)
    assert literals(line) == sorted(literals(line))
