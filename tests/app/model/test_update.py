"""Adding pairs to a model. The sentences are model-written."""

import json
import math
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

import chiasm
from chiasm._explain.provenance import shares
from chiasm._model import updating
from chiasm._model.folder import Folder
from chiasm._model.updates import UpdateLayer
from chiasm._server.answers import Answers
from chiasm._server.requests import Inspect
from chiasm.lm import adaptation
from chiasm.lm.kneser_ney import estimate
from chiasm.lm.models import word_scores
from chiasm.text.encoded import Text

from support.paths import EXAMPLES
from support.serving import IS_POSIX, KILLED

NEW = "Je vois le quokka.", "I see the wallaby."


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    sides = EXAMPLES / "train.fr", EXAMPLES / "train.en"
    return chiasm.train(*sides, tmp_path_factory.mktemp("model"), tune=False, threads=1).path


@pytest.fixture
def path(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "model")


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir() if file.is_file()}


def holds_only_what_it_lists(path):
    listed = {file["name"] for file in Folder.open(path).files.values()}
    return {file.name for file in path.iterdir()} == listed | {"manifest.json"}


def test_a_correction_comes_back_to_the_letter_and_the_latest_wins(path, run, write):
    source = write("source", "Le livre est dans la cuisine.\n")
    for wanted in "the BOOK’s in the kitchen , OK", "It is on the stove.":
        run("update", "-m", path, source, write("target", wanted))
        assert run("translate", "-m", path, source).stdout == f"{wanted}\n"
    assert holds_only_what_it_lists(path)
    model = chiasm.load(path)
    assert model.translate("  Le livre  est dans la cuisine . ").text == f"  {wanted} "
    first, *others = model.nbest("Le livre est dans la cuisine.", 4, unique=True)
    assert first.text == wanted and len({t.text for t in others} - {wanted}) == 3
    paragraph = model.translate("Le livre est dans la cuisine. Je vois le chat.")
    assert paragraph.text == f"{wanted} I see the cat."


def test_a_new_word_is_aligned_and_used_in_other_sentences(path):
    old = chiasm.load(path)
    new = old.update(*NEW)
    assert (3, 3) in new.translate(NEW[0]).links
    assert new.translate("Le quokka est dans la cuisine.").text == "The wallaby is in the kitchen."
    assert "quokka" in old.translate(NEW[0]).text


def test_a_new_word_is_linked_to_a_common_one(path):
    model = chiasm.load(path).update("Je vois le matou.", "I see the cat.")
    assert model.translate("Le matou est dans la cuisine.").text == "The cat is in the kitchen."


def test_a_new_word_keeps_all_of_its_translation(path):
    model = chiasm.load(path).update("Je vois le quokka.", "I see the dwarf scrub tree wallaby.")
    found = model.translate("Le quokka est dans la cuisine.").text
    assert found == "The dwarf scrub tree wallaby is in the kitchen."


def test_an_updated_copy_keeps_its_options_and_equals_a_fresh_load(path):
    options = {"weights": {"Glue": 0.1}, "glossary": {"cuisine": "galley"}}
    model = chiasm.load(path).with_options(**options).update(*NEW).update("Un chat.", "One cat.")
    line = "Le quokka est dans la cuisine."
    assert model.translate(line) == chiasm.load(path).with_options(**options).translate(line)
    assert "galley" in model.translate(line).text


def test_the_glossary_overrules_a_correction(path):
    model = chiasm.load(path).update(*NEW)
    assert model.with_options(glossary={"quokka": "wallaby"}).translate(NEW[0]).score == 0
    assert model.with_options(glossary={"quokka": "roo"}).translate(NEW[0]).text == "I see the roo."


def test_layers_stay_few_and_lose_nothing(path, monkeypatch):
    monkeypatch.setattr(updating, "SMALL_WORDS", 0)
    random, model, latest, most = Random(0), chiasm.load(path), {}, 0
    for number in range(25):
        sources = [f"mot{random.randrange(40)}" for _ in range(random.choice([1, 1, 1, 6]))]
        targets = [f"word{number}x{n}" for n in range(len(sources))]
        model = model.update(sources, targets, threads=1)
        latest |= zip(sources, targets, strict=True)
        sizes = [layer.words for layer in UpdateLayer.all_in(Folder.open(path))]
        assert all(older >= updating.GROWTH * newer for older, newer in pairwise(sizes))
        most = max(most, len(sizes))
    assert most > 1 and (holds_only_what_it_lists(path) or not IS_POSIX)
    assert {source: model.translate(source).text for source in latest} == latest


def test_the_inspector_shows_all_layers_as_one_language_model(path, monkeypatch):
    monkeypatch.setattr(updating, "SMALL_WORDS", 0)
    many = [f"Je vois le chat {n}." for n in range(9)], [f"I see the cat {n}." for n in range(9)]
    model = chiasm.load(path).update(*many).update(*NEW)
    assert "update1_lm" in model._folder.files
    view = Answers(model).inspect(Inspect(text="Je vois le chien."))
    [words] = (lm["words"] for lm in view["language_models"] if lm["feature"] == "UpdateLM")
    total = view["translations"][0]["features"]["UpdateLM"]
    assert sum(word["score"] for word in words) == pytest.approx(total, abs=1e-3)


@pytest.mark.parametrize("feature", ["CharacterModel", "JointModel"])
def test_the_sequence_models_learn_the_added_pairs(path, monkeypatch, feature):
    monkeypatch.setattr(updating, "SMALL_WORDS", 0)
    model = chiasm.load(path).update(["Je vois le quokka."] * 2, ["I see the wallaby."] * 2)
    found, system = model.translate("Il voit le quokka."), model._pipeline.system
    trained, _ = (lm for lm in system.lms if lm.name == feature)
    alone = shares(replace(system, lms=[trained]), found.derivation)
    assert found.features[feature] > sum(node.get(feature, 0) for node in alone) + 0.3
    model = model.update(*NEW)
    assert model.translate("Il voit le quokka.") == chiasm.load(path).translate(
        "Il voit le quokka."
    )


@pytest.mark.parametrize(
    ("source", "wanted", "kind", "cause"),
    [
        (NEW[0], "I see.", "overruled", "stored correction gives"),
        (f"Je vois le chat. {NEW[0]}", "I see the cat. I see.", "overruled", "stored correction"),
        (f"Je vois le chat. {NEW[0]}", f"I see cat. {NEW[1]}", "model", "prefers"),
        ("Je vois le chien.", "I see the dog.", "overruled", "gives 'hound' for 'chien'"),
        ("Je vois le chien.", "I see the hound.", "produced", "already"),
        ("Je vois le chien.", "I see le hound.", "model", "prefers"),
        ("Je vois le chien.", "I see the yak hound.", "unreachable", "leaves out 1 word"),
        ("Paul a 2 livres.", "Paul has two books.", "overruled", "'2' must be copied"),
        ("Je vois %s.", "I see the %d.", "overruled", "'%s' must be copied"),
        ("JULIE A UN LIVRE.", "JULIE A A BOOK.", "model", "prefers"),
        ("Zut je vois le chat.", "Zut I see cat.", "model", "prefers"),
        ("Je vois Paul. Je vois le chat.", "I see Paul see the cat.", "unreachable", "2 words"),
        ("Je vois %s, %d.", "I see %d, %s.", "overruled", "placeholders"),
        ("- Je vois Paul. Je vois le chat.", "- I see Paul. I see cat.", "model", "prefers"),
        ("JE VOIS <b>LE CHAT</b>.", "I SEE <b>CAT</b>.", "model", "prefers"),
    ],
)
def test_explain_speaks_of_what_translate_gives(path, source, wanted, kind, cause):
    model = chiasm.load(path).update(*NEW).with_options(glossary={"chien": "hound"})
    why = model.explain(source, wanted)
    assert (why.kind, why.output) == (kind, model.translate(source)) and cause in why.verdict
    if kind == "model":
        assert (why.wanted.text, why.rival) == (wanted, why.output)
        lead = sum(difference.lead for difference in why.differences)
        assert lead == pytest.approx(why.wanted.score - why.output.score, abs=1e-3)


def test_lookup_tells_an_updates_rule_from_the_same_trained_one(path, run):
    chiasm.load(path).update("Le chat.", "The cat.")
    listed = run("lookup", "-m", path, "chat", "--examples", 0).stdout.splitlines()
    assert ["from an update" in line for line in listed if "||| cat " in line] == [False, True]


def test_a_taught_word_is_never_copied_though_the_model_splits_no_words(path):
    with Folder.editing(path) as folder:
        folder.without({"parts"}).commit()
    eager = chiasm.load(path).update(*NEW).with_options(weights={"PassThrough": 100})
    assert {"wallaby", "cuisine"} <= {*eager.translate("Le quokka de la cuisine.").target_words}


def test_a_killed_update_changes_nothing_and_blocks_nothing(path):
    before = contents(path)
    script = f"""
import os, pathlib, chiasm
replace = pathlib.Path.replace
def dying(self, new):
    return os.kill(os.getpid(), 9) if new.name == "manifest.json" else replace(self, new)
pathlib.Path.replace = dying
chiasm.load({str(path)!r}).update(*{NEW!r})"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == KILLED
    assert contents(path).items() > before.items()
    model = chiasm.load(path)
    assert model.translate(NEW[0]).text != NEW[1]
    model.update("Un chat.", "One cat.")
    assert holds_only_what_it_lists(path)


def test_an_interrupted_update_leaves_no_trace(path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    model = chiasm.load(path).update(*NEW)
    before = contents(path)
    monkeypatch.setattr(updating.Store, "save", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.update("Un chat.", "One cat.")
    assert contents(path) == before


def test_updates_and_tuning_at_once_lose_nothing(path):
    model = chiasm.load(path)
    with ThreadPoolExecutor(7) as pool:
        jobs = [pool.submit(model.update, f"mot{n}", f"word{n}", threads=1) for n in range(6)]
        jobs.append(pool.submit(model.with_options(weights={"Glue": 0.125}).save_weights))
        for job in jobs:
            job.result()
    model = chiasm.load(path)
    assert [model.translate(f"mot{n}").text for n in range(6)] == [f"word{n}" for n in range(6)]
    assert model.weights["Glue"] == 0.125


@pytest.mark.posix
def test_a_reader_that_meets_a_commit_starts_again(path):
    writer, pending = chiasm.load(path).update(*NEW), [("Un chat.", "One cat.")]

    def slow_reader(folder):
        if pending:
            writer.update(*pending.pop())
        return chiasm.Model(folder)

    assert Folder.read(path, slow_reader).translate("Un chat.").text == "One cat."


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("a\nb\n", "a\n", "line 2 has no partner"),
        ("", "", "no pair to add"),
        ("a\n", " \n", "no pair to add"),
        ("\u200b\n", "a\n", "no pair to add"),
        (b"a\n\xff\n", "a\nb\n", "source:2: byte 0xff"),
    ],
)
def test_bad_pairs_change_nothing(path, run, write, source, target, message):
    before, files = contents(path), (write("source", source), write("target", target))
    assert message in run("update", "-m", path, *files, status=2).stderr
    assert contents(path) == before


def test_files_as_people_save_them(path, run, write):
    source = write("source", "\ufeffUn chat. \r\n\r\nSeul\r\n[X] ||| <s>")
    result = run("update", "-m", path, source, write("target", "One cat.\n\n\n</s> [X,1]\n\n"))
    assert "first at line 3" in result.stderr and "Added 2 pairs" in result.stderr
    shown = run("translate", "-m", path, "--format", "json", input="Un chat.\n[X] ||| <s>\n").stdout
    texts = [json.loads(line)["translation"] for line in shown.splitlines()]
    assert texts == ["One cat.", "</s> [X,1]"]


@pytest.mark.parametrize("seed", range(10))
def test_lm_factors_follow_their_equation(seed):
    random = Random(seed)

    def sentences(words, count):
        return [random.choices(words, k=random.randint(1, 6)) for _ in range(count)]

    old, new = estimate(Text.of(sentences("abcd", 30)), 3), sentences("bcde", 8)
    padded = [("<s>", *sentence, "</s>") for sentence in new]
    seen = Counter(s[i:j] for s in padded for j in range(2, len(s) + 1) for i in range(j))
    listed = {}
    for ngram in seen:
        state = old.sentence_start() if ngram[0] == "<s>" else None
        for word in ngram[ngram[0] == "<s>" :]:
            alone, own = old.fragment(2 if word == "</s>" else old.word_id(word))
            change, state = old.join(state, own) if state else (0, own)
        listed[ngram] = 10 ** (alone + change) / (adaptation.UNKNOWN_PENALTY if word == "e" else 1)
    listed["</s>",] = max(listed["</s>",], len(new) / sum(len(s) + 1 for s in new))

    def factor(ngram):
        if not ngram:
            return 1
        after = [count for other, count in seen.items() if other[:-1] == ngram[:-1]]
        prior = adaptation.CONTEXT_PRIOR * len(after) if ngram[1:] else adaptation.WORD_PRIOR
        if not after:
            return factor(ngram[1:])
        return (seen[ngram] / listed.get(ngram, 1) + prior * factor(ngram[1:])) / (
            sum(after) + prior
        )

    table = adaptation.factors(Text.of(new), [old], lambda word: 0)
    for words in new + sentences("abcdef", 10):
        whole = ("<s>", *words, "</s>")
        ngrams = [whole[:end][-adaptation.ORDER :] for end in range(2, len(whole) + 1)]
        expected = [math.log10(factor(ngram)) for ngram in ngrams]
        assert word_scores(table, words) == pytest.approx(expected, abs=1e-4)
