"""The inspector's numbers and texts, against the n-best list, the corpus and the folder.

The catalogue is model-written.
"""

import errno
import json
import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from threading import Event
from unittest.mock import patch

import httpx
import pytest
import uvicorn
from starlette.testclient import TestClient

import chiasm
from chiasm._server.routes import application

from support.paths import EXAMPLES
from support.tiny import pets_model, write_sides

CATALOGUE = [
    ("Publish %(count)s pages", "%(count)s Seiten veröffentlichen"),
    ("Delete %(count)s pages", "%(count)s Seiten löschen"),
    ("Delete 2 pages", "2 Seiten löschen"),
    ("Publish the page", "Die Seite veröffentlichen"),
    ("Publish the file", "Die Datei freigeben"),
    ("Delete the page", "Die Seite löschen"),
    ("Delete the file", "Die Datei entfernen"),
    ("Delete", "Löschen"),
    ("Publish", "Veröffentlichen"),
    ("the page", "die Seite"),
    ("Show 1 page", "Eine Seite zeigen"),
]
SOURCE, WANTED = "le hibou dort", "the owl sleeps"


def client_of(translator):
    app, address = application(translator, editable=hasattr(translator, "path")), "http://localhost"
    return TestClient(app, address, headers={"Origin": address})


def ask(client, route, **fields):
    response = client.post(f"api/{route}", json=fields)
    assert response.status_code == 200, response.text
    return response.json()


def nodes_of(client, text):
    """Each node's details, by its number."""
    fields = {"text": text, "k": 10, "unique": True}
    numbers = (node["node"] for node in ask(client, "inspect", **fields)["nodes"])
    return {number: ask(client, "node", **fields, node=number) for number in numbers}


def train_catalogue(folder, **options):
    (folder / "memory").mkdir()
    for name, pairs in ("a.po", CATALOGUE[:5]), ("b.po", CATALOGUE[5:]):
        entries = "".join(f'\nmsgid "{f}"\nmsgstr "{e}"\n' for f, e in pairs)
        header = 'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"\n'
        (folder / "memory" / name).write_text(header + entries, "utf-8")
    return chiasm.train(folder / "memory", output=folder / "m", tune=False, threads=1, **options)


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    return train_catalogue(tmp_path_factory.mktemp("catalogue"))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return pets_model(tmp_path_factory.mktemp("pets"))


@pytest.fixture
def pets(original, tmp_path):
    return chiasm.load(shutil.copytree(original.path, tmp_path / "model"))


def test_a_stored_sentence_has_the_gaps_of_a_model_without_a_memory(catalogue, tmp_path):
    searcher, client, hidden = (
        train_catalogue(tmp_path, exact_matches=False),
        client_of(catalogue),
        0,
    )
    for source, target in CATALOGUE:
        scores = {found.text: found.score for found in searcher.nbest(source, 10, unique=True)}
        stored, *others = ask(client, "inspect", text=source, k=10, unique=True)["alternatives"]
        gaps = [scores[other["translation"]] - max(scores.values()) for other in others]
        assert [stored["gap"], *(other["gap"] for other in others)] == pytest.approx([None, *gaps])
        hidden += bool(others) and next(iter(scores)) == target
    assert hidden


def test_a_match_has_its_file_its_line_and_its_pair(catalogue):
    view = ask(client_of(catalogue), "inspect", text="Delete 7 pages")
    assert view["stored"] == [{"source": "Delete 2 pages", "target": "2 Seiten löschen"}]
    name, line = view["translations"][0]["matches"][0]["origin"].split(":")
    lines = (catalogue.path.parent / "memory" / name).read_text("utf-8").splitlines()
    assert "2 Seiten löschen" in "".join(lines[int(line) - 1 : int(line) + 1])


@pytest.mark.parametrize(
    ("text", "literal"), [("Publish 1 page", "1"), ("Publish {n} file", "{n}")]
)
def test_shares_add_up_and_rivals_obey_the_constraints(catalogue, text, literal):
    nodes, allowed = nodes_of(client_of(catalogue), text), catalogue.nbest(text, 1000, unique=True)
    total = sum(node["score"] for node in nodes.values())
    assert total == pytest.approx(catalogue.translate(text).score, abs=1e-3)
    rivals = [rival for node in list(nodes.values())[1:] for rival in node["rivals"]]
    assert rivals and all(literal in rival["translation"] for rival in rivals)
    assert {rival["translation"] for rival in rivals} <= {found.text for found in allowed}


@pytest.mark.parametrize("text", ["Delete the file", "Publish 1 page. Delete the page"])
def test_the_top_node_of_a_match_or_a_paragraph_has_the_alternatives_as_rivals(catalogue, text):
    client = client_of(catalogue)
    _, *others = ask(client, "inspect", text=text, k=10, unique=True)["alternatives"]
    rivals = [(r["translation"], -r["loss"]) for r in nodes_of(client, text)[0]["rivals"]]
    assert rivals == [(other["translation"], other["gap"]) for other in others[:6]] != []


def test_a_rescored_models_rivals_have_the_rescored_gaps(model):
    def reranker(listed):
        return [{"Length": len(found.text)} for found in listed]

    rescored, text = (
        model.with_options(reranker=reranker, weights={"Length": 3}),
        "Je vois le chat.",
    )
    scores = {found.text: found.score for found in rescored.nbest(text, 100)}
    assert rescored.translate(text).text != model.translate(text).text
    rivals = [r for node in nodes_of(client_of(rescored), text).values() for r in node["rivals"]]
    losses = [max(scores.values()) - scores[rival["translation"]] for rival in rivals]
    assert len(rivals) > 6 and [rival["loss"] for rival in rivals] == pytest.approx(losses)


def test_placeholders_show_as_they_are_written(catalogue, tmp_path):
    model = chiasm.load(shutil.copytree(catalogue.path, tmp_path / "m"))
    client, text = (
        client_of(model.update("zip the page %s", "die Seite %s packen")),
        "Publish {n} file",
    )
    explained = [
        ask(client, "explain", text=text, wanted=wanted)
        for wanted in (model.translate(text).text, "{n} Seite freigeben", "zorb {n}")
    ]
    [example] = ask(client, "lookup", phrase="zip")["rules"][0]["examples"]
    assert example["target"]["words"][1:] == ["Seite", "%s", "packen"]
    nodes = [node | {"phrase": ""} for node in nodes_of(client, text).values()]
    shown = json.dumps([nodes, ask(client, "inspect", text=text)])
    assert "{}" not in shown.replace('"features": {}', "")
    assert all("{n}" in why["source_words"] and "{n}" in why["wanted_words"] for why in explained)


def test_training_pairs_have_their_compounds_whole(tmp_path):
    pairs = [("Die Hunde laufen.", "The dogs run."), ("Das Team läuft.", "The team runs.")] * 10
    pairs += [
        ("Das Hundeteam schläft.", "The dogs team toasts."),
        ("Er schläft gut.", "He sleeps well."),
    ]
    texts = write_sides(tmp_path, *zip(*pairs, strict=True))
    model = chiasm.train(*texts, tmp_path / "m", tune=False, threads=1)
    assert len(model.tokenize("Hundeteam", parts=True)) == 2
    client, text = client_of(model), "Das Team schläft."
    remedies = ask(client, "remedies", text=text, wanted="The team sleeps.")["remedies"]
    shown = [(p["source"], p["target"]) for remedy in remedies for p in remedy["pairs"]]
    [line] = ask(client, "analyse", lines=[{"source": text, "references": ["x"]}])["lines"]
    blamed = {(*share["text"],) for share in line["blame"] if share["kind"] == "pair"}
    assert shown == [pairs[20]] and pairs[20] in blamed and blamed <= {*pairs}


def test_a_phrase_is_looked_up_in_both_cases(tmp_path):
    pairs = [("Ein Mann lacht.", "A man laughs."), ("Da ist ein Mann.", "There is a man.")] * 3
    pairs += [("Buch Ein Mann.", "Book One man.")]
    model = chiasm.train(
        *write_sides(tmp_path, *zip(*pairs, strict=True)), tmp_path / "m", tune=False
    )
    found = ask(client_of(model), "lookup", phrase="Ein Mann")
    assert (found["sought"], found["also"]) == ("Ein Mann", ["ein Mann"])
    assert [*dict.fromkeys(rule["phrase"] for rule in found["rules"])] == ["Ein Mann", "ein Mann"]


def test_a_wanted_capital_has_a_remedy(model, tmp_path):
    model = chiasm.load(shutil.copytree(model.path, tmp_path / "m"))
    source, wanted = "le chat rouge", (output := model.translate("le chat rouge").text).capitalize()
    why = model.explain(source, wanted, remedies=True)
    assert output != wanted and "capitals" in why.verdict
    ask(client_of(model), "edit", **why.remedies[0].change)
    assert chiasm.load(model.path).translate(source).text == wanted


def test_a_remedy_is_tried_on_the_model_as_it_will_be_saved(pets):
    client, slid = client_of(pets), {"EgivenFCoherent": 0, "LexEgivenF": 0}
    remedies = ask(client, "remedies", text=SOURCE, wanted=WANTED, weights=slid)["remedies"]
    saved = [remedy for remedy in remedies if remedy["kind"] != "glossary"]
    assert [remedy["kind"] for remedy in saved] == ["remove", "weight", "correction"]
    for remedy in saved:
        undo = ask(client, "edit", **remedy["change"])["undo"]
        assert chiasm.load(pets.path).translate(SOURCE).text == WANTED
        ask(client, "edit", **undo)


def edits_of(client):
    return client.get("api/system").json()["edits"]


@pytest.mark.parametrize(
    "changes",
    [
        [{"correct": {"source": SOURCE, "target": target}} for target in "abc"],
        [{"weights": {"Glue": weight}} for weight in (1, 2, 3)],
    ],
)
def test_an_undo_whose_ground_has_changed_is_refused(pets, changes):
    client, before = client_of(pets), chiasm.info(pets.path)
    undos = [ask(client, "edit", **change)["undo"] for change in changes]
    after = chiasm.info(pets.path)
    assert [edit["stands"] for edit in edits_of(client)] == [True, False, False]
    assert {client.post("api/edit", json=undo).status_code for undo in undos[:2]} == {400}
    assert chiasm.info(pets.path) == after
    for undo in undos[::-1]:
        ask(client, "edit", **undo)
    assert (chiasm.info(pets.path), edits_of(client)) == (before, [])


def test_edits_stay_with_the_model_and_each_can_be_taken_back(pets, tmp_path):
    client, before = client_of(pets), chiasm.info(pets.path)
    pair = {"source": SOURCE, "target": WANTED}
    changes = {"weights": {"Glue": 1}}, {"remove": [{"corpus": "text", "line": 6}]}
    for change in *changes, {"correct": pair}:
        ask(client, "edit", **change)
    pets.remove(SOURCE)
    client = client_of(chiasm.load(moved := pets.path.rename(tmp_path / "moved")))
    undos = [edit["undo"] for edit in edits_of(client)[::-1]]
    assert [undo["undoes"] for undo in undos] == [*changes]
    for undo in undos:
        ask(client, "edit", **undo)
    assert chiasm.info(moved) == before


@pytest.mark.parametrize("last", ["correct", "forget"])
@pytest.mark.parametrize("target", [None, "zorblat"])
def test_remove_erases_what_only_the_list_of_edits_has(pets, last, target):
    client, before = client_of(pets), chiasm.info(pets.path)
    ask(client, "edit", correct={"source": "quimby", "target": "wombat"})
    ask(client, "edit", correct={"source": "quimby", "target": "zorblat"})
    ask(client, "edit", **{last: {"source": "quimby", "target": "zorblat"}})
    pets.remove("quimby", target)
    content = b"".join(path.read_bytes() for path in pets.path.iterdir())
    assert not any(word in content for word in (b"quimby", b"wombat", b"zorblat"))
    assert chiasm.info(pets.path) == before


def test_a_full_disk_is_named(pets):
    client, before = client_of(pets), chiasm.info(pets.path)
    with patch("chiasm._model.folder.sync_file", side_effect=OSError(errno.ENOSPC, "No space")):
        refusal = client.post("api/edit", json={"weights": {"Glue": 1}})
    assert (refusal.status_code, "No space" in refusal.json()["error"]) == (507, True)
    assert chiasm.info(pets.path) == before


def test_a_completion_is_pythons_with_the_uncovered_words(pets):
    client, source = client_of(pets), "😀 le chat dort"
    found = ask(client, "complete", source=source, prefix="😀 the c")
    assert found.items() >= pets.complete(source, "😀 the c").to_json().items()
    assert [found["source"][start:end] for start, end in found["uncovered"]] == ["chat", "dort"]
    assert ask(client, "complete", text=source, prefix="😀 the c") == found
    assert ask(client, "complete", text="", prefix="a")["translation"] == "a"
    for fields in {"source": "a " * 201}, {"source": "a", "prefix": "a " * 401}, {"prefix": "a"}:
        assert client.post("api/complete", json=fields).status_code == 400


LONG = " ".join((EXAMPLES / "test.fr").read_text("utf-8").replace(".", "").split()[:90])


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("api/translate", {"text": LONG}),
        ("api/analyse", {"lines": [{"source": LONG, "references": ["a"]}] * 2}),
        ("translate", {"q": LONG, "source": "fr", "target": "en"}),
    ],
)
def test_a_dropped_request_stops(model, route, body):
    """The reranker would search for a minute, on whichever thread the request has given it."""
    started, stopped = Event(), Event()

    def reranker(listed):
        started.set()
        deadline = time.monotonic() + 60
        try:
            while time.monotonic() < deadline:
                model.translate(LONG)
        finally:
            stopped.set()

    with in_thread(application(model.with_options(reranker=reranker))) as port:
        connection = HTTPConnection("127.0.0.1", port)
        connection.request(
            "POST", f"/{route}", json.dumps(body), {"Content-Type": "application/json"}
        )
        assert started.wait(30) and not stopped.is_set()
        connection.close()
        assert stopped.wait(10)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            assert ask(client, "lookup", phrase="chat")["rules"]


@contextmanager
def in_thread(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        pool.submit(server.run, [listener])
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
