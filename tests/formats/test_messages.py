"""A rebuilt message says what its source does, for every argument. Messages are model-written."""

import re
from functools import partial
from itertools import product
from random import Random

import pytest
from babel import Locale

from chiasm.formats.messages.choices import Message, forms_in
from chiasm.formats.messages.strings import spelled


def formatted(message, values, language):
    """ICU's own reading, a character at a time."""

    def pattern(at, number):
        text = ""
        while at < len(message) and message[at] != "}":
            if message.startswith("''", at):
                text, at = text + "'", at + 2
            elif quoted := re.compile(r"'([{}" + "#" * bool(number) + r"](?:[^']|'')*)'?").match(
                message, at
            ):
                text, at = text + quoted[1].replace("''", "'"), quoted.end()
            elif message[at] == "{":
                own, at = argument(at)
                text += own
            else:
                text, at = text + (number if message[at] == "#" and number else message[at]), at + 1
        return text, at + 1

    def argument(at):
        head = re.compile(r"\{(\w+)(?:, number)?\}|\{(\w+), (plural|select),").match(message, at)
        value, at, cases = values[head[1] or head[2]], head.end(), {}
        if head[1]:
            return str(value), at
        while key := re.compile(r" (\S+) \{").match(message, at):
            cases[key[1]], at = pattern(key.end(), str(value) * (head[3] == "plural"))
        keys = (
            [value] if head[3] == "select" else [f"={value}", Locale(language).plural_form(value)]
        )
        assert message[at] == "}"
        return next(cases[key] for key in [*keys, "other"] if key in cases), at + 1

    text, end = pattern(0, "")
    assert end > len(message)
    return text


def random_message(random, depth=0, in_plural=False):
    pieces = []
    for _ in range(random.randint(1, 3 - depth)):
        kind = random.choice(["text"] * 3 + ["plural", "select"] * (depth < 2))
        if kind == "text":
            pieces.append(random.choice(["a ", "b ", "{g} ", "'{' ", "it's ", *["# "] * in_plural]))
            continue
        keys = ["=0", "=1", "one"] if kind == "plural" else ["she", "he"]
        keys = [*random.sample(keys, random.randint(0, 2)), "other"]
        cases = (f"{k} {{{random_message(random, depth + 1, kind == 'plural')}}}" for k in keys)
        pieces.append(
            f"{{{random.choice('nm') if kind == 'plural' else 'g'}, {kind}, {' '.join(cases)}}}"
        )
    return "".join(pieces)


def rebuilt(text, language, translate=str):
    own = spelled(text)
    message = Message(own.parts, partial(forms_in, language))
    return own.written(message.rebuilt(translate(variant.text) for variant in message.variants))


@pytest.mark.parametrize("seed", range(300))
def test_a_copy_means_the_same(seed):
    source = random_message(Random(seed)) + "{n, plural, other {z}}"
    copy = rebuilt(source, "en")
    for n, m, g in product(range(3), range(3), ["she", "he", "it"]):
        values = {"n": n, "m": m, "g": g}
        assert formatted(copy, values, "en") == formatted(source, values, "en")


@pytest.mark.parametrize("source", ["{n, plural, other {a {g}}}", "{g, select, other {it''s {g}}}"])
def test_awkward_text_stays_text(source):
    for seed in range(300):
        text = "".join(Random(seed).choices([*"{}#' a", "{g}", "{x}"], k=1 + seed % 6))
        found = formatted(
            rebuilt(source, "ja", lambda _, text=text: text), {"n": 2, "g": "G"}, "ja"
        )
        assert re.sub("[‘’]", "'", found) == text.replace("{g}", "G"), seed


@pytest.mark.parametrize(
    ("source", "language", "wanted"),
    [
        (
            "I see {n, plural, =0 {none} one {a cat} other {# cats}}.",
            "uk",
            "{n, plural, =0 {I see none.} one {I see # cats.} few {I see # cats.} "
            "many {I see # cats.} other {I see # cats.}}",
        ),
        ("{n, plural, one {a cat} other {# cats}}", "ja", "{n, plural, other {# cats}}"),
        ("{n, plural, offset:1 other {# more}}", None, "{n, plural, offset:1 other {# more}}"),
        (
            "{n, plural, offset:1 other {# more}} of {g, select, other {them}}",
            "ja",
            "{g, select, other {{n, plural, offset:1 other {# more of them}}}}",
        ),
        ("{n, selectordinal, one {#st} other {#th}}", "de", "{n, selectordinal, other {#th}}"),
        ("See {0,choice,0#none|1<{0} cats}", "de", "{0,choice,0#See none|1<See {0} cats}"),
        ("A cat|%count% cats", "ru", "%count% cats|%count% cats|%count% cats"),
        ("{0} None|]0,Inf[ %count% cats", "ru", "{0} None|]0,Inf[ %count% cats"),
        ("none | a cat | {n} cats", "ru", "none | a cat | {n} cats"),
    ],
)
def test_a_message_gets_the_targets_forms(source, language, wanted):
    assert rebuilt(source, language) == wanted


@pytest.mark.parametrize(
    "text", ["All files|*.*", "[-a|-b] %s", "{n, number} of {total}", "a || b"]
)
def test_other_bars_and_braces_are_no_choices(text):
    assert spelled(text) is None


def test_a_quoted_argument_keeps_its_spelling():
    found = rebuilt("{n, plural, other {see '{g}'}}", "ja", lambda _: "«{g}»")
    assert found == "{n, plural, other {«'{g}'»}}"


def test_a_line_is_translated_a_sentence_at_a_time(model):
    found = model.translate("Julie a {g, select, a {une table} other {une maison}}.")
    assert found.text == "{g, select, a {Julie has a table.} other {Julie has a house.}}"
    assert len(found.derivation.children) == 2 and 0 < found.confidence < 1
    broken = model.translate(line := "{n, plural, one {la table}")
    assert (broken.text, broken.confidence) == (line, 0) and "character 27" in broken.warnings[0]
