"""Files of pairs, and the warnings about parallel text."""

import gzip

import numpy as np
import pytest

import chiasm
from chiasm.corpus.checks import warn_of_dev, warn_of_languages, warn_of_swapped_stretch
from chiasm.corpus.drift import find_drift, warn_of_drift
from chiasm.corpus.parallel import read_parallel
from chiasm.text.encoded import Text

from support.paths import EXAMPLES

PAIRS = [("Oui, merci.", "Yes, thanks."), ('Il dit "non"', 'He says "no"')]
TSV = 'Oui, merci.\tYes, thanks.\nIl dit "non"\tHe says "no"\n'
TMX = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="fr-FR"/><body>
<tu><prop type="x">note</prop>
  <tuv xml:lang="en-US"><seg>Yes, <bpt i="1">&lt;b></bpt>thanks<ept i="1">&lt;/b></ept>.</seg></tuv>
  <tuv xml:lang="fr-FR"><note>note</note><seg><hi>Oui</hi>,
merci.</seg></tuv></tu>
<tu><tuv lang="FR"><seg>Il dit &quot;non"</seg></tuv>
  <tuv xml:lang="en-GB"><seg><![CDATA[He says "no"]]></seg></tuv></tu>
</body></tmx>"""
THREE_LANGUAGES = TMX.replace("</tu>", '<tuv xml:lang="de"><seg>Ja</seg></tuv></tu>')


def pairs_in(path, languages=(None, None)):
    source, target = read_parallel([path], languages)
    return [pair for pair in zip(source.lines, target.lines, strict=True) if any(pair)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", TSV),
        ("a.txt", "\ufeff" + TSV.replace("\n", "\t\r\n\r\n").replace("\t", " \t ")),
        ("a.tsv", "Source\tTarget\n" + TSV.rstrip()),
        ("a.tsv", "\nFrench\ten\n" + TSV),
        ("a.tsv", '"Oui, merci."\t"Yes, thanks."\n"Il dit ""non"""\t"He says ""no"""\n'),
        ("a.csv", '"Oui, merci.","Yes,\nthanks."\n"Il dit ""non""","He says ""no"""\n'),
        ("a.tsv", '"Oui,\nmerci."\t"Yes,\r\nthanks."\r\n"Il dit ""non"""\t"He says\n""no"""'),
        ("a.tsv", TSV.replace("Yes, thanks.", '"Yes,\nthanks.\n"')),
        ("a.tsv", "fr\ten\tRemarks\n" + TSV.replace("\n", '\t"checked\n\ntwice"\n', 1)),
        (
            "a.tsv",
            "No.\tfr\ten\n1\t"
            + TSV.replace("\n", "\n2\t", 1).replace("Oui, merci.", '"Oui,\nmerci."'),
        ),
        ("a.tsv", TSV.replace("\n", "\r")),
        ("a", TSV.replace("\t", " ||| ").replace("\n", "\r") + "\n"),
        ("a.csv", TSV.replace("\t", ";").replace("\n", "\r")),
        ("a.tsv", "A title\t\n\n# Exported today\nfr\ten\n" + TSV),
        ("a.tsv", "fr\ten\tRemarks\n" + TSV.replace("\n", "\tchecked\n", 1)),
        ("a.tsv", "No.\tTarget\tSource text\n" + "".join(f"1\t{e}\t{f}\n" for f, e in PAIRS)),
        ("a.CSV", TSV.replace("\t", ";")),
        ("a", TSV.replace("\t", " ||| ")),
        ("a", TSV.replace("\t", "|||").replace("\n", "\t\n")),
        ("a.tmx", TMX),
        ("a.tmx", TMX.replace("UTF-8", "UTF-16").encode("utf-16")),
        ("a.tmx", TMX.replace("<tmx ", '<tmx xmlns="http://www.lisa.org/tmx14" ')),
        ("a.TMX.gz", gzip.compress(TMX.encode())),
    ],
)
def test_every_kind_of_file_gives_the_same_pairs(write, name, content, caplog):
    assert pairs_in(write(name, content)) == PAIRS
    assert all(record.levelname == "INFO" for record in caplog.records)


def test_a_line_break_in_a_cell_shifts_no_later_line(write):
    source, target = read_parallel([write("a.tsv", 'a\t"b\nc"\nd\te\n')])
    assert ([*source.lines], [*target.lines]) == (["a", "", "d"], ["b c", "", "e"])


@pytest.mark.parametrize("between", [[], [("Bien.", "Good.")]])
def test_a_quotation_over_several_pairs_is_no_cell(between, write):
    pairs = [('"Oui.', '"Yes.'), *between, ('Merci."', 'Thanks."')]
    assert pairs_in(write("a.tsv", "\n".join(map("\t".join, pairs)))) == pairs
    with_notes = "source\ttarget\tnote\n" + "".join(f"{a}\t{b}\t\n" for a, b in pairs)
    assert [pair for pair in pairs_in(write("b.tsv", with_notes)) if any(pair)] == pairs


def test_a_carriage_return_among_line_feeds_is_text_and_warns(write, caplog):
    assert pairs_in(write("a.tsv", "a\tb\nc\rd\te\n")) == [("a", "b"), ("c\rd", "e")]
    assert "a.tsv:2: this line has a carriage return" in caplog.text


def test_headings_in_other_languages_warn(write, caplog):
    assert pairs_in(write("a.tsv", "en\tde\na\tb\n"), ("fr", "en")) == [("b", "a")]
    assert "name en, de, but not fr. Reading from de to en" in caplog.text


def test_what_only_looks_like_syntax_stays_text(write):
    assert pairs_in(write("a", '"Oui."\t"Yes."\na ||| b\tc\n')) == [
        ('"Oui."', '"Yes."'),
        ("a ||| b", "c"),
    ]


def test_languages_come_from_the_file_and_choose_its_columns(write):
    def languages(path):
        return [side.language for side in read_parallel([path])]

    assert languages(write("news.fr-en.tsv", TSV)) == ["fr", "en"]
    assert languages(write("en-fr.tsv", "fr\ten\n" + TSV)) == ["fr", "en"]
    for path in write("a.tmx", TMX), write("a.tsv", "fr\ten\n" + TSV):
        for given in ("en", None), (None, "fr"), ("eng", "fr-FR"):
            assert pairs_in(path, given) == [pair[::-1] for pair in PAIRS]
    assert pairs_in(write("a.tmx", THREE_LANGUAGES), (None, "en")) == PAIRS
    assert pairs_in(write("a", "id\tfr\ten\n1\ta\tb\n"), ("en", "fr")) == [("b", "a")]
    regional = TMX.replace("fr-FR", "en-AU").replace('"FR"', '"en-AU"')
    assert pairs_in(write("a.tmx", regional)) == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a", "one side\nalone\n", "has no pairs"),
        ("a", "", "has no pairs"),
        ("a", "a\tb\nc\td\te\n", "a:2: this line has 3 columns"),
        ("a", "fr\ten\nc\td\te\n", "a:2: this line has 3 columns, not 2"),
        ("a", "de\tfr\ten\nx\ta\tb\n", "a:1: these headings name de, fr, en. Choose two"),
        ("a.tmx", TMX[:-20], r"a.tmx:\d+: not well-formed"),
        ("a.tmx", "", "a.tmx:1: not well-formed"),
        ("a.tmx", "<html/>", "has no pairs"),
        ("a.tmx", THREE_LANGUAGES, "needs --target-lang"),
    ],
)
def test_a_bad_file_is_refused(write, name, content, message):
    with pytest.raises(chiasm.InputError, match=message):
        pairs_in(write(name, content))


def test_a_translation_memory_cannot_read_other_files(write):
    entity = f'<!DOCTYPE tmx [<!ENTITY e SYSTEM "{write("other", "text").as_uri()}">]>'
    content = TMX.replace('<!DOCTYPE tmx SYSTEM "tmx14.dtd">', entity).replace("Oui", "&e;")
    with pytest.raises(chiasm.InputError, match="not well-formed"):
        pairs_in(write("a.tmx", content))


def lines_of(name, count=None):
    return (EXAMPLES / name).read_text("utf-8").splitlines()[:count]


def test_one_file_trains_and_updates_as_two_do(run, write, tmp_path):
    one, two = {}, {}
    for name, count in ("train", 100), ("dev", 10), ("test", 5):
        sides = [lines_of(f"{name}.{language}", count) for language in ("fr", "en")]
        one[name] = [
            write(f"{name}.fr-en.tsv", "\n".join(map("\t".join, zip(*sides, strict=True))))
        ]
        two[name] = [write(f"{name}.{x}", "\n".join(sides[x == "en"])) for x in ("fr", "en")]
    for folder, files in ("one", one), ("two", two):
        run("train", *files["train"], "--dev", *files["dev"], "-o", tmp_path / folder)
        assert "swapped" not in run("update", *files["test"], "-m", tmp_path / folder).stderr
    first, second = (chiasm.info(tmp_path / folder) for folder in ("one", "two"))
    del first["files"]["update0_pairs"], second["files"]["update0_pairs"]  # They name their files.
    assert first == second and first["training"]["dev_sentences"] == 10
    assert "look swapped" in run("update", *two["test"][::-1], "-m", tmp_path / "two").stderr


def test_a_development_set_that_is_not_used_gets_a_warning(run, write, tmp_path):
    arguments = "train", write("a.tsv", TSV), "--no-tune", "-o", tmp_path / "model"
    assert "--dev is not read" in run(*arguments, "--dev", "missing").stderr
    assert "--dev" not in run(*arguments).stderr


def texts(*sides):
    return tuple(Text.of(line.split() for line in side) for side in sides)


def check(corpus, dev, languages):
    warn_of_languages(corpus, ("a", "b"), languages)
    warn_of_swapped_stretch(corpus, "a")
    warn_of_drift(corpus, ("a", "b"))
    warn_of_dev(dev, corpus, "dev")


def test_each_mistake_gets_its_own_warning(caplog):
    f, e, dev_f, dev_e = map(lines_of, ["train.fr", "train.en", "dev.fr", "dev.en"])
    joined = f[:800] + e[800:], e[:800] + f[800:]
    for corpus, dev, message in [
        ((f, e), (dev_f, dev_e), None),
        ((e, f), (dev_e, dev_f), "a should be fr and b en"),
        (joined, (dev_f, dev_e), "from about line 800 to line 1000"),
        ((f, e), (dev_e, dev_f), "the words of dev are those of the training text's target"),
        ((f + dev_f[:30], e + dev_e[:30]), (dev_f, dev_e), "30 of the 60 different pairs"),
    ]:
        caplog.clear()
        check(texts(*corpus), texts(*dev), ["fr", "en"])
        assert [message in found for found in caplog.messages] == [True] * bool(message)


@pytest.mark.parametrize("seed", range(20))
def test_drift_is_found_near_its_line(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.lognormal(2.5, 0.5, 3000)
    source, target = (
        [["w"] * int(n) for n in lengths * rng.lognormal(0, 0.15, 3000)] for _ in "st"
    )
    assert find_drift(Text.of(source), Text.of(target)) is None
    at, lost = int(rng.integers(0, 2700)), int(rng.integers(1, 6))
    drift = find_drift(Text.of(source[:-lost]), Text.of(target[:at] + target[at + lost :]))
    assert drift.offset == -lost and abs(drift.line - at) <= 15
    unrelated = find_drift(Text.of(source), Text.of(target[:1000] + target[:999:-1]))
    assert (unrelated.line, unrelated.offset) == (1001, None)


@pytest.mark.parametrize(
    ("folder", "source", "target"),
    [("multi30k/raw", "de", "en"), ("multi30k/tok", "fr", "en"), ("multi30k/raw", "de", "fr")],
)
def test_clean_corpora_get_no_warning(shared, caplog, folder, source, target):
    corpus, dev = (
        tuple(Text.read(shared / "data" / folder / f"{name}.{side}") for side in (source, target))
        for name in ("train", "dev")
    )
    check(corpus, dev, [source, target])
    assert not caplog.messages
