"""Each remedy is applied for real, by its command or by the server, to a copy of the model."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import httpx
import pytest
import sacrebleu

import chiasm

from support.serving import serving
from support.tiny import PETS, PETS_DEV, pets_model
from support.toy_grammars import ARPA, GARDEN_PATH, RULES, WEIGHTS

SOURCE, WANTED = "le hibou dort", "the owl sleeps"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return pets_model(tmp_path_factory.mktemp("pets"))


@pytest.fixture
def model(original, tmp_path):
    return chiasm.load(shutil.copytree(original.path, tmp_path / "a model"))


@pytest.fixture(scope="module")
def client(original, tmp_path_factory):
    folder = shutil.copytree(original.path, tmp_path_factory.mktemp("served") / "model")
    with (
        serving("-m", folder, "--editable") as address,
        httpx.Client(base_url=address, headers={"Origin": address[:-1]}, trust_env=False) as client,
    ):
        client.folder, client.timeout = folder, 60
        yield client


def remedies(system, source=SOURCE, wanted=WANTED):
    return {r.kind: r for r in system.explain(source, wanted, remedies=True, threads=1).remedies}


def ask(client, route, **fields):
    response = client.post(f"api/{route}", json=fields)
    assert response.status_code == 200, response.text
    return response.json()


def shell(command, folder):
    if os.name != "posix":
        pytest.skip("needs bash")
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    options = {"cwd": folder, "env": os.environ | path, "capture_output": True, "text": True}
    done = subprocess.run(["bash", "-c", command], input=SOURCE, check=True, **options)
    return done.stdout.strip()


def files_of(folder):
    return json.loads((folder / "manifest.json").read_text("utf-8"))["files"]


@pytest.mark.parametrize("kind", ["remove", "glossary", "weight", "correction"])
def test_the_command_gives_the_wanted_translation(model, kind, tmp_path):
    before, remedy = files_of(model.path), remedies(model)[kind]
    assert (model.translate(SOURCE).text, files_of(model.path)) == ("the toaster sleeps", before)
    printed = shell(remedy.command, tmp_path)
    assert (printed or chiasm.load(model.path).translate(SOURCE).text) == WANTED


def test_a_bad_correction_can_be_removed(model, tmp_path):
    corrected = model.update(["le chat dort", "un chien"], ["the dog naps", "a dog"], threads=1)
    before, remedy = files_of(model.path), remedies(corrected, "le chat dort", "the cat sleeps")
    assert files_of(model.path) == before
    shell(remedy["remove"].command, tmp_path)
    assert chiasm.load(model.path).translate("le chat dort").text == "the cat sleeps"
    assert model.corrections() == [("un chien", "a dog")]


def test_a_bad_exact_match_goes_with_its_copies(tmp_path):
    model = pets_model(tmp_path, [(SOURCE, "the bad copy")] * 2 + [("hibou", "owl")] * 9, True)
    remedy = remedies(model)["remove"]
    assert {pair.target for pair in remedy.pairs} == {"the bad copy"}
    shell(remedy.command, tmp_path)
    assert chiasm.load(model.path).translate(SOURCE).text == WANTED


def test_a_removal_is_tried_in_every_corpus_as_remove_makes_it(write, tmp_path):
    pairs = [*PETS[:5], *[("hibou", "owl")] * 9, (SOURCE, "the bad copy")]
    files = [write(f"{name}.tsv", "".join(f"{f}\t{e}\n" for f, e in pairs)) for name in "ab"]
    options = {"tokenized": True, "exact_matches": True, "tune": False, "threads": 1}
    model = chiasm.train(files[0], None, tmp_path / "model", corpora=files[1:], **options)
    remedy = remedies(model)["remove"]
    assert [pair.target for pair in remedy.pairs] == ["the bad copy"]
    shell(remedy.command, tmp_path)
    assert chiasm.load(model.path).translate(SOURCE).text == WANTED


def test_only_the_bad_pairs_are_blamed(original):
    found = [(p.line, p.source, p.target) for p in remedies(original)["remove"].pairs]
    assert found == [(6, "un hibou", "a toaster"), (7, "un hibou mange", "a toaster eats")]
    assert remedies(original, wanted="the toaster sleeps") == {}


def test_an_unknown_word_gets_an_entry_of_its_own(original):
    found = remedies(original, "le lapin dort", "the rabbit sleeps")
    assert [*found] == ["glossary", "correction"]
    assert found["glossary"].change == {"glossary": {"lapin": "rabbit"}}
    assert found["glossary"].effect.endswith("to 100.00: 1 better, 0 worse.")
    assert [*remedies(original, "le chat dort", "the cat")] == ["correction"]


def test_a_correction_or_a_term_that_overrules_is_replaced(model):
    corrected = model.update(SOURCE, "the bird naps", threads=1)
    assert "correction" in remedies(corrected)
    termed = model.with_options(glossary={"hibou": "bird", "dort": "naps"})
    assert remedies(termed, wanted="the owl naps")["glossary"].change["glossary"] == {
        "hibou": "owl"
    }


def test_the_effect_is_sacrebleus(original):
    remedy, (sources, references) = remedies(original)["weight"], zip(*PETS_DEV, strict=True)
    old, new = (
        sacrebleu.corpus_chrf([system.translate(line).text for line in sources], [references]).score
        for system in (original, original.with_options(**remedy.change))
    )
    assert old != new
    assert f"4 lines of the development set, chrF goes from {old:.2f} to {new:.2f}" in remedy.effect


def test_a_grammar_gets_remedies_too(write):
    def system(rules=RULES, **options):
        return chiasm.Translator.from_grammar(write("grammar", rules), WEIGHTS, **options)

    # `tomcat` is behind by 1.9 in LogProb, and has Rare once. It must win by 0.01.
    weight = remedies(system(), "le chat", "the tomcat")["weight"]
    assert weight.change["weights"] == pytest.approx({"Rare": 1.91}, abs=0.0011)
    assert (weight.command, weight.effect) == (None, "There is no development set to try it on.")
    narrow = system(GARDEN_PATH, lm=write("lm.arpa", ARPA)).with_options(pop_limit=1)
    assert remedies(narrow, "a b", "z end")["search"].change == {"pop_limit": 4}
    assert "--max-span 0" in remedies(system(max_span=1), "chat noir", "black cat")["search"].advice
    assert [*remedies(system(), "le chat dort", "sleeps")] == ["glossary"]


def test_a_glossary_entry_is_found_where_the_input_has_sentence_markers(write):
    write("rules", "[X] ||| le ||| the ||| 1\n[X] ||| chat ||| cat ||| 1\n")
    glue = "<s> ||| <s>", "[GOAL,1] [X,2] ||| [GOAL,1] [X,2]", "[GOAL,1] </s> ||| [GOAL,1] </s>"
    write("glue", "".join(f"[GOAL] ||| {sides} ||| 0\n" for sides in glue))
    config = write("joshua.config", "tm = thrax pt 12 rules\ntm = thrax glue -1 glue\n")
    found = remedies(chiasm.Translator.from_config(config), "le chat", "the kitten")
    assert found["glossary"].change == {"glossary": {"chat": "kitten"}}


def test_the_command_line_ends_with_remedies(original, run, write):
    arguments = "explain", "-m", original.path, "--threads", 1
    assert "$ chiasm update" in run(*arguments, SOURCE, WANTED).stdout.splitlines()[-1]
    assert "$ chiasm" not in run(*arguments, SOURCE, WANTED, "--no-remedies").stdout
    listed = json.loads(run(*arguments, SOURCE, WANTED, "--json").stdout)["remedies"]
    assert [remedy["kind"] for remedy in listed] == ["remove", "glossary", "weight", "correction"]
    files = write("f", f"{SOURCE}\nle chat dort\nle chat\n"), write("e", f"{WANTED}\nx\nthe cat\n")
    counted = " ".join(run(*arguments, "--files", *files, "--remedies").stdout.split())
    assert "any but the correction 1 50.0% correction 2 100.0%" in counted


@pytest.mark.parametrize("kind", ["remove", "weight", "correction"])
def test_an_edit_is_applied_and_undone(client, kind):
    def translations():
        served = ask(client, "translate", text=SOURCE)["translations"][0]["translation"]
        return {served, chiasm.load(client.folder).translate(SOURCE).text}

    before, offered = files_of(client.folder), ask(client, "remedies", text=SOURCE, wanted=WANTED)
    [change] = (remedy["change"] for remedy in offered["remedies"] if remedy["kind"] == kind)
    undo = ask(client, "edit", **change)["undo"]
    assert translations() == {WANTED}
    assert ask(client, "edit", **undo)["undo"] == change
    assert (translations(), files_of(client.folder)) == ({"the toaster sleeps"}, before)


def test_undoing_a_correction_brings_back_the_one_before(client):
    first, second = ({"source": SOURCE, "target": target} for target in ("one", "two"))
    undos = [ask(client, "edit", correct=pair)["undo"] for pair in (first, second)]
    assert "no longer has" in client.post("api/edit", json=undos[0]).text
    ask(client, "edit", **undos[1])
    assert chiasm.load(client.folder).corrections() == [(SOURCE, "one")]
    ask(client, "edit", **undos[0])
    assert chiasm.load(client.folder).corrections() == []


def test_only_the_page_itself_may_edit(client, original, run, write):
    before, change = files_of(client.folder), {"weights": {"Glue": 1}}
    for origin in "http://other.test", "null", "http://127.0.0.1:1", "":
        assert client.post("api/edit", json=change, headers={"Origin": origin}).status_code == 403
    foreign = {"Sec-Fetch-Site": "same-site"}
    assert client.post("api/edit", json=change, headers=foreign).status_code == 403
    assert client.post("api/edit", data={"weights": "{}"}).status_code == 415
    for bad in (
        {},
        {**change, "remove": [{"corpus": "pets", "line": 1}]},
        {"weights": {"glue": 1}},
        {"correct": {"source": "a", "target": " "}},
        {"remove": [{"corpus": "none", "line": 1}]},
        {"restore": [{"corpus": "none", "line": 1}]},
    ):
        assert client.post("api/edit", json=bad).status_code == 400
    assert files_of(client.folder) == before
    with serving("-m", original.path) as address, httpx.Client(trust_env=False) as plain:
        refusal = plain.post(f"{address}api/edit", json=change, headers={"Origin": address[:-1]})
        assert (refusal.status_code, "--editable" in refusal.text) == (403, True)
    grammar = write("grammar", RULES)
    assert "Only a model" in run("serve", "--grammar", grammar, "--editable", status=2).stderr


def test_a_test_sets_lines_are_scored_and_blamed(client, original):
    pairs = [*PETS_DEV, ("le chat le chat", "the dog"), ("", "x"), ("le " * 201, "x")]
    lines = [{"source": f, "references": ["zzz", e]} for f, e in pairs]
    *found, blank, long = ask(client, "analyse", lines=lines)["lines"]
    assert "lacks a source" in blank["error"] and "up to 200" in long["error"]
    for (source, reference), line in zip(pairs, found, strict=False):
        text = original.translate(source).text
        assert line["chrf"] == pytest.approx(sacrebleu.sentence_chrf(text, [reference]).score)
        assert 0 < line["confidence"] == original.translate(source).confidence
        assert line["kind"] == original.explain(source, reference).kind
        wrong = (Counter(text.split()) - Counter(reference.split())).total()
        own = [share for share in line["blame"] if share["kind"] != "pair"]
        assert sum(share["wrong"] for share in own) == pytest.approx(wrong)
        assert sum(share["right"] for share in own) == pytest.approx(len(text.split()) - wrong)
    blamed = [share for line in found[:4] for share in line["blame"] if share["wrong"]]
    assert {s["name"] for s in blamed if s["kind"] == "word"} == {"lapin"}
    assert {s["text"][1] for s in blamed if s["kind"] == "pair"} == {"a toaster", "a toaster eats"}
