"""Exact matches, several corpora, and listing and removing pairs. The text is model-written."""

import json
import pickle
import re
import shutil
from itertools import chain
from random import Random
from xml.etree import ElementTree

import pytest

import chiasm
from chiasm import Match

from support.paths import EXAMPLES
from support.tiny import example_lines

ENTRIES = [
    ("", "Open", "Öffnen"),
    ("state", "Open", "Offen"),
    ("", "Delete %(name)s from %(list)s", "Aus %(list)s %(name)s löschen"),
    ("", "Page 3 of 12", "Von 12 Seiten die 3"),
    ("", 'Read the <a href="/help">manual</a> first.', 'Erst das <a href="/help">Handbuch</a>!'),
    ("", "Unapproved projects will be removed.", "Nicht genehmigte Projekte werden entfernt."),
    ("", "It's done.", "Fertig."),
    ("", "It’s done.", "Erledigt."),
    ("", "Save", "Sichern"),
    ("a", "Save", "Speichern"),
    ("b", "Save", "Speichern"),
]


def catalogue(entries):
    header = 'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"\n'
    return header + "".join(
        "\n" + "".join(
            f"{field} {json.dumps(text, ensure_ascii=False)}\n"
            for field, text in zip(("msgctxt", "msgid", "msgstr"), entry, strict=True)
            if text or field == "msgstr"
        )
        for entry in entries
    )  # fmt: skip


@pytest.fixture
def train(write, tmp_path):
    def train(entries=ENTRIES, **options):
        path = write("app.po", catalogue(entries))
        return chiasm.train(path, output=tmp_path / "model", tune=False, threads=1, **options)

    return train


def test_a_stored_sentence_gets_its_translation_with_its_place_and_a_tree(train):
    model = train()
    for line, (_, source, target) in enumerate(ENTRIES[2:8], 3):
        found = model.translate(source)
        assert (found.text, found.matches) == (target, [Match("app", line)])
        assert found.derivation.words("target") and found.to_json()["tree"]
        assert model.nbest(source, 3)[0].text == target
    found = model.translate("It's done. Unapproved projects will be removed.")
    assert found.text == "Fertig. Nicht genehmigte Projekte werden entfernt."
    assert [match.line for match in found.matches] == [7, 6]
    assert not train(exact_matches=False).translate("Open").matches


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("Delete {item} from [X9X]", "Aus [X9X] {item} löschen"),
        ("Page 12 of 3", "Von 3 Seiten die 12"),
        ('Read the <a href="/faq">manual</a> first.', 'Erst das <a href="/faq">Handbuch</a>!'),
        ("  Page 3 of 12\n", "  Von 12 Seiten die 3\n"),
    ],
)
def test_a_match_gets_the_lines_own_placeholders_numbers_and_tags(train, line, wanted):
    found = train().translate(line)
    assert found.matches and found.text == wanted


def test_placeholders_with_no_name_are_never_swapped(train):
    found = train().translate("Delete %s from %d")
    assert not found.matches and found.text.index("%s") < found.text.index("%d")


def test_a_correction_comes_first_then_the_context_then_the_commonest(train, write):
    def filled(model):
        asked = [("state", "Open", ""), ("", "Open", ""), ("other", "Save", ""), ("", "Save", "")]
        model.translate_file(write("new.po", catalogue(asked)), out := write("out.po", ""))
        return [line[8:-1] for line in out.read_text("utf-8").splitlines() if "msgstr" in line][1:]

    assert filled(model := train()) == ["Offen", "Öffnen", "Speichern", "Sichern"]
    assert filled(model := model.update("Open", "Auf")) == ["Auf", "Auf", "Speichern", "Sichern"]
    assert model.translate("Open").matches == [Match()]


def test_a_correction_of_the_line_beats_a_later_one_of_a_like_line(train, monkeypatch):
    monkeypatch.setattr("chiasm._model.updating.SMALL_WORDS", 0)
    monkeypatch.setattr("chiasm._model.updating.GROWTH", 0)
    model = train().update("Step 1", "Schritt 1 zuerst").update("Step 2", "Schritt 2")
    texts = [model.translate(f"Step {n}").text for n in (1, 2, 3)]
    assert texts == ["Schritt 1 zuerst", "Schritt 2", "Schritt 3"]


def test_a_thousand_training_strings_come_back_as_stored(train):
    """The targets are shuffled, so that no search could find them."""
    sources, targets = example_lines("en"), example_lines("fr")
    Random(0).shuffle(targets)
    stored = dict(zip(sources, targets, strict=True))
    model = train([("", *pair) for pair in stored.items()])
    assert [found.text for found in model.translate_all([*stored], threads=1)] == [*stored.values()]


def test_corrections_are_listed_and_exported_as_they_were_given(train, run, tmp_path, caplog):
    pairs = [
        ("Add\t%s", "%s\tdazu"),
        ('Say "<hi>" & go', "Sag „<hi>“ & geh"),
        ("Two\nlines", "a\nb"),
    ]
    model = train().update(*map(list, zip(*pairs, strict=True)))
    assert model.corrections() == pairs
    for name in "pairs.tsv", "pairs.tmx":
        run("pairs", "-m", model.path, "-o", tmp_path / name)
    segments = ElementTree.parse(tmp_path / "pairs.tmx").iter("seg")
    assert [segment.text for segment in segments] == [*chain(*pairs)]
    for name in "pairs.tsv", "pairs.tmx":
        run("remove", "-m", model.path, "--pairs", tmp_path / name)
        assert not run("pairs", "-m", model.path).stdout
        run("update", "-m", model.path, tmp_path / name)
        again = chiasm.load(model.path).corrections()
        assert [text.split() for text in chain(*again)] == [text.split() for text in chain(*pairs)]
    model.update("Hide %(name)s", "Verbergen")
    assert "lacks %(name)s" in caplog.text


def test_removing_a_correction_brings_the_earlier_model_back(train):
    before = chiasm.info((model := train()).path)
    model = model.update(["Open", "Quokka"], ["Auf", "Wallaby"]).remove("Open")
    assert [model.translate(line).text for line in ("Open", "Quokka")] == ["Öffnen", "Wallaby"]
    assert model.remove("Quokka").translate("Quokka").text == "Quokka"
    assert chiasm.info(model.path) == before


def test_a_removed_training_pair_gives_no_match_or_rule_even_after_retraining(train, run):
    def is_used(model):
        rules = [found.rule.target for found in model.lookup("Save")]
        return model.translate("Save").text == "Sichern" or ("Sichern",) in rules

    assert is_used(model := train())
    assert not is_used(model.remove("Save", "Sichern"))
    assert not is_used(model := train(ENTRIES[::-1]))
    assert model.translate("Save").text == "Speichern"
    assert "Removed 2 training pairs" in run("remove", "-m", model.path, "--line", "app:1").stderr
    assert not chiasm.load(model.path).translate("Save").matches
    assert is_used(train(drop_updates=True))


@pytest.mark.parametrize("line", [line for _, line, _ in ENTRIES[2:6]])
def test_a_training_pair_is_removed_by_its_text_for_good(train, line):
    assert not train().remove(line).translate(line).matches
    assert not train().translate(line).matches


@pytest.mark.parametrize(
    "pair",
    [("Line #%(n)s", "Posten #%(n)s"), ("3 or 4 digits", "3- oder 4-stellig"), ("`%s `", "`%s`s")],
)
def test_a_removed_pair_stays_out_though_its_tokens_do_not_give_its_text(train, run, pair):
    entries = [("", *pair), *ENTRIES, *(("", f"Issue #{n} - a", f"Nr. #{n}-a") for n in range(9))]
    run("remove", "-m", train(entries).path, "--line", "app:1")
    assert not train(entries[::-1]).translate(pair[0]).matches
    mended = ("", pair[0], f"{pair[1]}!")
    assert train([mended, *entries]).translate(pair[0]).text == mended[2]


def test_a_pair_that_training_skipped_is_a_match_until_it_is_removed(train):
    entries = [*ENTRIES, ("", "No", "Nein " * 20 + "und nein")]
    assert (model := train(entries)).translate("No").matches
    assert not model.remove("No").translate("No").matches
    assert not train(entries[::-1]).translate("No").matches


def test_a_row_with_no_translation_removes_nothing(train, run, write):
    path = write("bad.tsv", "Open\tOffen\nSave\t\n")
    assert "Removed 1 training pair " in run("remove", "-m", train().path, "--pairs", path).stderr


def test_exported_pairs_keep_quotation_marks_that_look_like_a_spreadsheets(train, run, tmp_path):
    model = train().update(*(pair := ('"Yes, please"', '"Ja, bitte"')))
    run("pairs", "-m", model.path, "-o", tmp_path / "pairs.tsv")
    run("remove", "-m", model.path, pair[0])
    run("update", "-m", model.path, tmp_path / "pairs.tsv")
    assert chiasm.load(model.path).corrections() == [pair]
    assert "TSV or TMX" in run("pairs", "-m", model.path, "-o", tmp_path / "a.po", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Close"], "no pair with the source 'Close'"),
        (["Open", "Zu"], "and that target"),
        (["--line", "app:99"], "no pair at app:99"),
        (["--line", "app:99999999999999999999"], "no pair at"),
        (["--line", "other:1"], "corpora are app"),
        (["--line", "12"], "not a place"),
        ([], "Name what to remove"),
    ],
)
def test_a_removal_that_finds_nothing_changes_nothing(train, run, arguments, message):
    before = chiasm.info(path := train().path)
    assert message in run("remove", "-m", path, *arguments, status=2).stderr
    assert chiasm.info(path) == before


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """The examples, beside a small corpus in which a cat is a feline."""
    folder = tmp_path_factory.mktemp("corpora")
    pairs = zip(example_lines("fr"), example_lines("en"), strict=True)
    own = [(f, e.replace("cat", "feline")) for f, e in pairs if " chat" in f]
    (folder / "vet.tsv").write_text("".join(f"{f}\t{e}\n" for f, e in own), "utf-8")
    files = EXAMPLES / "train.fr", EXAMPLES / "train.en", folder / "model"
    return chiasm.train(*files, corpora=[folder / "vet.tsv"], tune=False, threads=1), own


def test_each_corpus_has_its_name_in_examples_and_weights_that_tuning_can_favour(mixed, run):
    model, own = mixed
    printed = run("lookup", "chat", "-m", model.path).stdout
    assert "vet:" in printed and "train:" in printed
    assert chiasm.info(model.path)["corpora"] == {"train": 1000, "vet": len(own)}
    for word in "cat", "feline":
        sources, targets = zip(*((f, e.replace("feline", word)) for f, e in own[:10]), strict=True)
        tuned = model.tune(sources, [targets], threads=1)
        assert word in tuned.translate("Paul voit le chat.").text


def test_several_corpora_are_exported_pickled_updated_and_removed_from(mixed, tmp_path):
    model, line = chiasm.load(shutil.copytree(mixed[0].path, tmp_path / "m")), "Paul voit le chat."
    chiasm.export(model, tmp_path / "out")
    exported = (tmp_path / "out/target").read_text("utf-8")
    assert "feline" in exported and " cat " in exported
    model = model.update("Je vois le quokka.", "I see the wallaby.")
    assert "wallaby" in model.translate("Paul voit le quokka.").text
    model = model.remove(*map(list, zip(*dict(mixed[1]).items(), strict=True)))
    assert {found.rule.target for found in model.lookup("chat")} == {("cat",)}
    assert pickle.loads(pickle.dumps(model)).translate(line) == model.translate(line)


def test_a_line_is_removed_from_every_corpus_and_alignment(run, write, tmp_path):
    (tmp_path / "old").mkdir()
    paths = "my memory.tsv", "train.tsv", "old/train.tsv"
    text = "un hibou\ta toaster\nle chat dort\tthe cat sleeps\n"
    first, *more = (write(path, text) for path in paths)
    options = {"corpora": more, "preset": "best", "exact_matches": True, "tune": False}
    model = chiasm.train(first, output=tmp_path / "model", threads=1, **options)
    names = [e.corpus for found in model.lookup("un hibou") for e in found.examples]
    assert len(names) == 3 and {"my_memory", "old"} < {*names}
    assert "Removed 3 training pairs" in run("remove", "-m", model.path, "--line", "old:1").stderr
    assert re.search(r"my_memory 2, .*\nRemoved +3 pairs", run("info", model.path).stdout)
    for later in chiasm.load(model.path), chiasm.train(first, output=model.path, **options):
        assert later.translate("un hibou").text == "un hibou"
        assert later.translate("le chat dort").matches == [Match("my_memory", 2)]
    weights = later.update("un hibou", "an owl").weights
    assert weights["UpdateLM"] == pytest.approx(3 * weights["LanguageModel"])


def test_a_further_catalogue_is_read_in_the_first_corpuss_languages(write, tmp_path):
    files = EXAMPLES / "test.fr", EXAMPLES / "test.en", tmp_path / "model"
    model = chiasm.train(*files, corpora=[EXAMPLES / "catalogues"], tune=False, threads=1)
    assert model.translate("Page 2 sur 9").text == "Page 2 of 9"
    with pytest.raises(chiasm.InputError, match=r"app\.po goes from en into de"):
        chiasm.train(*files, corpora=[write("app.po", catalogue(ENTRIES))], tune=False)


def test_a_cluster_trains_and_translates_several_corpora_as_one_machine_does(mixed, tmp_path):
    LocalCluster = pytest.importorskip("distributed").LocalCluster

    files = EXAMPLES / "test.fr", EXAMPLES / "test.en"
    options = {"corpora": [mixed[0].path.with_name("vet.tsv")], "exact_matches": True}
    options["dev"] = EXAMPLES / "dev.fr", EXAMPLES / "dev.en"
    lines = [mixed[1][0][0], "Paul voit le chat."]
    local = chiasm.train(*files, tmp_path / "local", threads=1, **options)
    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        address = cluster.scheduler_address
        model = chiasm.train(*files, tmp_path / "model", scheduler=address, **options)
        found = [one.to_json() for one in model.translate_all(lines, scheduler=address)]
    assert found == [local.translate(line).to_json() for line in lines]
    assert found[0]["matches"] == [{"corpus": "vet", "line": 1, "origin": "vet.tsv:1"}]
