import asyncio
import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import httpx
import pytest

import chiasm
from chiasm._explain.rivals import rivals
from chiasm._server.routes import application

from support.paths import EXAMPLES
from support.serving import serving

SENTENCE = "Je ne veux pas travailler."


@pytest.fixture(scope="module")
def client(model):
    with (
        serving("-m", model.path, "--allow-host", "lab.test") as address,
        httpx.Client(base_url=address, trust_env=False, timeout=60) as client,
    ):
        yield client


def ask(client, route, **fields):
    response = client.post(f"api/{route}", json=fields)
    assert response.status_code == 200, response.text
    return response.json()


def test_eight_clients_get_the_command_lines_results(client, model, run, write):
    lines = (EXAMPLES / "test.fr").read_text("utf-8").splitlines()[:12]

    def from_command_line(n):
        options = "--weights", write("weights", f"WordPenalty {-n}"), "--pop-limit", 10 + n
        arguments = "-m", model.path, *options, "--nbest", 3, "--format", "json", "--threads", 1
        listed = run("translate", *arguments, input="\n".join(lines)).stdout
        return list(map(json.loads, listed.splitlines()))

    def from_server(n):
        options = {"k": 3, "weights": {"WordPenalty": -n}, "pop_limit": 10 + n}
        return [
            {"id": number, **found}
            for number, line in enumerate(lines)
            for found in ask(client, "translate", text=line, **options)["translations"]
        ]

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(from_server, range(8)))
    assert answers == list(map(from_command_line, range(8)))
    assert ask(client, "translate", text=SENTENCE)["translations"] == [
        model.translate(SENTENCE).to_json()
    ]


def test_a_sentence_has_the_same_rivals_in_a_paragraph(client):
    def of_last_node(text):
        *_, last = ask(client, "inspect", text=text)["nodes"]
        return ask(client, "node", text=text, node=last["node"])["rivals"]

    second = "Je vois le chat"
    assert of_last_node(f"{SENTENCE} {second}") == of_last_node(second) != []


def test_the_shares_of_any_alternative_add_up(client):
    for rank in 0, 3:
        view = ask(client, "inspect", text=SENTENCE, k=5, unique=True, rank=rank)
        best, shown = view["translations"][0], view["translations"][rank]
        assert sum(n["score"] for n in view["nodes"]) == pytest.approx(shown["score"], abs=1e-3)
        for lm in view["language_models"]:
            total = sum(word["score"] for word in lm["words"])
            assert total == pytest.approx(shown["features"][lm["feature"]], abs=1e-3)
        before = [w for edit in shown["edits"] if edit["kind"] != "added" for w in edit["words"]]
        assert before == best["edits"][0]["words"]
        for node in view["nodes"]:
            found = ask(
                client, "node", text=SENTENCE, k=5, unique=True, rank=rank, node=node["node"]
            )
            assert found["score"] == pytest.approx(node["score"])


def test_the_shares_of_a_line_with_markup_add_up(client):
    view = ask(client, "inspect", text="Elle a un <b>zorglub</b>.")
    [shown], element = (
        view["translations"],
        {"opening": "<b>", "text": "zorglub", "closing": "</b>"},
    )
    assert shown["features"]["TaggedConstituent"]
    assert sum(node["score"] for node in view["nodes"]) == pytest.approx(shown["score"], abs=1e-3)
    assert view["markup"] == {"source": [element], "target": [element]}


def test_a_set_of_lines_stands_in_for_a_missing_development_set(client):
    change = {"glossary": {"travailler": "toil"}}
    assert "no development set" in ask(client, "effect", change=change)["effect"]
    pairs = (SENTENCE, "I do not want to toil."), ("Il pleut.", "It rains.")
    lines = [{"source": source, "references": [reference]} for source, reference in pairs]
    effect = ask(client, "effect", change=change, lines=lines)["effect"]
    assert effect.startswith("On the 1 line of the test set")
    assert effect.endswith("to 100.00: 1 better, 0 worse.")


def test_explain_and_lookup_are_those_of_python(client, model):
    wanted = model.nbest(SENTENCE, 2, unique=True)[1]
    explained = ask(client, "explain", text=SENTENCE, wanted=wanted.text)
    assert explained == model.explain(SENTENCE, wanted.text).to_json()
    [forced] = ask(client, "inspect", text=SENTENCE, wanted=wanted.text)["translations"]
    assert forced["score"] == pytest.approx(wanted.score, abs=1e-3)
    found, expected = ask(client, "lookup", phrase="ne [X] pas", k=1), model.lookup("ne [X] pas")
    assert (found["rules"][0]["rule"], found["total"]) == (str(expected[0].rule), len(expected))


@pytest.mark.parametrize("seed", range(15))
def test_rivals_match_enumeration(write, seed):
    rng = Random(seed)
    sides = [("a", "x"), ("a", "y"), ("b", "y"), ("b", "z z"), ("a b", "x"), ("b a", "z")]
    sides += [("a [X,1]", "[1] x"), ("[X,1] b", "y [1]")]
    rules = "".join(f"[X] ||| {f} ||| {e} ||| LogProb={-rng.random()}\n" for f, e in sides)
    bigrams = "".join(f"{-rng.random()} {u} {v}\n" for u in "xyz" for v in "xyz")
    unigrams = "".join(f"-1 {word} 0\n" for word in ("<s>", "</s>", "<unk>", *"xyz"))
    arpa = f"\\data\\\nngram 1=6\nngram 2=9\n\\1-grams:\n{unigrams}\\2-grams:\n{bigrams}\\end\\\n"
    files = write("grammar", rules), None, write("lm.arpa", arpa)
    system = chiasm.Translator.from_grammar(*files, pass_through=False).with_options(pop_limit=0)
    forest = system.forest(" ".join(rng.choices("ab", k=3)), with_lm=True)
    everything = forest.kbest(10_000)
    for chosen in everything[0].derivation.walk():
        by_words = {}
        for whole in everything:
            for node in whole.derivation.walk():
                if (node.label, node.span) == (chosen.label, chosen.span):
                    by_words.setdefault(tuple(node.words("target")), whole)
        del by_words[tuple(chosen.words("target"))]
        found = {tuple(r.node.words("target")): r for r in rivals(forest, chosen, 1000)}
        assert found.keys() == by_words.keys()
        for words, whole in by_words.items():
            assert found[words].loss == pytest.approx(everything[0].score - whole.score, abs=1e-9)
            assert found[words].words in {
                h.words for h in everything if h.score > whole.score - 1e-6
            }


def test_the_top_nodes_rivals_are_the_n_best_list(client, model):
    for line in (EXAMPLES / "test.fr").read_text("utf-8").splitlines()[:8]:
        best, *others = model.nbest(line, 7, unique=True)
        found = ask(client, "node", text=line, node=0)
        assert found["rivals_from"] == best.text
        gaps = [best.score - other.score for other in others]
        assert [rival["loss"] for rival in found["rivals"]] == pytest.approx(gaps, abs=1e-3)
        listed = ask(client, "inspect", text=line, k=7, unique=True, wanted=others[0].text)
        assert [-entry["gap"] for entry in listed["alternatives"]] == pytest.approx([0, *gaps])


@pytest.mark.parametrize(
    ("route", "body", "status", "reason"),
    [
        ("translate", "", 400, "Invalid JSON"),
        ("translate", '{"text": ', 400, "Invalid JSON"),
        ("translate", b'{"text": "caf\xe9"}', 400, "Invalid JSON"),
        ("translate", '{"text": "\\ud800"}', 400, "Invalid JSON"),
        ("translate", "[" * 5000, 400, "Invalid JSON"),
        ("translate", '{"text": "a", "weights": {"Glue": NaN}}', 400, "weights.Glue"),
        ("translate", ["a"], 400, "object"),
        ("translate", {}, 400, "text: Field required"),
        ("translate", {"text": 3}, 400, "text:"),
        ("translate", {"text": "a", "grammar": "file"}, 400, "grammar:"),
        ("translate", {"text": "a", "k": 101}, 400, "100"),
        ("translate", {"text": "a", "k": 1.5}, 400, "k:"),
        ("translate", {"text": "a", "pop_limit": 0}, 400, "pop_limit:"),
        ("translate", {"text": "a", "pop_limit": 2001}, 400, "2000"),
        ("translate", {"text": "a", "weights": {"glue": 1}}, 400, "no weight glue"),
        ("translate", {"text": "a", "weights": {"Glue": 1e300}}, 400, "10000"),
        ("translate", {"text": "a " * 201}, 400, "up to 200"),
        ("translate", {"text": "a" * 70_000}, 413, "Too Large"),
        ("inspect", {"text": "a", "rank": 1}, 400, "no rank 1"),
        ("inspect", {"text": "a", "wanted": "a " * 101}, 400, "1 to 100"),
        ("node", {"text": "a", "node": 9}, 400, "no node 9"),
        ("node", {"text": "", "node": 0}, 400, "no node 0"),
        ("explain", {"text": "a", "wanted": ""}, 400, "1 to 100"),
        ("lookup", {"phrase": ""}, 400, "1 to 30"),
        ("nothing", {}, 404, "Not Found"),
        ("system", {}, 405, "Not Allowed"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_requests_get_a_reason(client, route, body, status, reason):
    content = body if isinstance(body, str | bytes) else json.dumps(body)
    headers = {"Content-Type": "application/json"}
    response = client.post(f"api/{route}", content=content, headers=headers)
    assert (response.status_code, reason in response.text) == (status, True), response.text


def test_the_size_limit_holds_without_a_content_length(client):
    chunks = (b" " * 10_000 for _ in range(7))
    headers = {"Content-Type": "application/json"}
    assert client.post("api/translate", content=chunks, headers=headers).status_code == 413


def test_json_must_be_declared(client):
    assert client.post("api/translate", content='{"text": "a"}').status_code == 415
    headers = {"Content-Type": "Application/JSON; charset=utf-8"}
    assert client.post(
        "api/translate", content='\ufeff{"text": ""}\r\n', headers=headers
    ).is_success


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:80", 200), ("[::1]", 200), ("lab.test", 200), ("localhost.other.test", 400)],
)
def test_a_foreign_host_is_refused(client, host, status):
    for path in "", "api/system":
        assert client.get(path, headers={"Host": host}).status_code == status


def test_no_file_that_a_request_names_is_read(write):
    grammar, private = write("grammar", "[X] ||| a ||| x\n"), write("own", "[X] ||| b ||| secret\n")
    config = write("cdec.ini", f"formalism=scfg\ngrammar={grammar}\nadd_pass_through_rules=true\n")
    text = f'<seg id="0" grammar="{private}"> b </seg>'
    with serving("--config", config) as address, httpx.Client(trust_env=False) as client:
        answer = client.post(f"{address}api/translate", json={"text": text}).json()
        assert answer["translations"][0]["translation"] == text
        assert client.get(f"{address}{private}").status_code == 404
        assert client.get(f"{address}%2e%2e/svg.py").status_code == 404


def test_what_stops_it_from_starting(client, model, run, monkeypatch):
    taken = run("serve", "-m", model.path, "--port", client.base_url.port, status=2)
    assert "Choose another port" in taken.stderr
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "pip install 'chiasm[serve]'" in run("serve", "-m", model.path, status=2).stderr


def test_answers_are_sent_at_once(model, monkeypatch):
    """asyncio sets TCP_NODELAY on a connection only if its listener names the protocol."""
    protocols = []
    monkeypatch.setattr("uvicorn.Server.run", lambda _, own: protocols.append(own[0].proto))
    chiasm.serve(model, port=0)
    assert protocols == [socket.IPPROTO_TCP]


def in_process(app, method, path, **options):
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")
    with ThreadPoolExecutor(1) as pool:  # Playwright may hold this thread's event loop.
        return pool.submit(asyncio.run, client.request(method, path, **options)).result()


@pytest.mark.parametrize(
    ("allowed", "host"),
    [
        ("box:9000", "box:9000"),
        ("Box", "box"),
        ("box", "BOX:8765"),
        ("http://box/", "box"),
        ("10.0.0.5:80", "10.0.0.5"),
        ("fe80::1", "[fe80::1]:8765"),
        ("[FE80:0::1]:9000", "[fe80::1]"),
        ("fe80:0::1%eth0", "[fe80:0::1]"),
        ("bücher.test", "xn--bcher-kva.test"),
    ],
)
def test_an_allowed_host_matches_however_it_is_written(allowed, host, model):
    app = application(model, [allowed])
    for header, status in (host, 200), ("other.test", 400):
        assert in_process(app, "GET", "/", headers={"Host": header}).status_code == status


@pytest.mark.parametrize("name", ["", "a b", "a,b", "box:port", "box/path", "10.0.0.0/8", "*.test"])
def test_a_host_that_could_never_match_is_refused(name, model):
    with pytest.raises(chiasm.InputError, match=r"not a host's name|pattern"):
        application(model, [name])


def test_a_deep_derivation_is_sent(write):
    chain = "".join(f"[L{n}] ||| [L{n + 1},1] ||| [1]\n" for n in range(4899))
    deep = chiasm.Translator.from_grammar(write("g", f"{chain}[L4899] ||| a ||| b\n"), goal="L0")
    response = in_process(application(deep), "POST", "/api/translate", json={"text": "a"})
    assert response.text.count('"children":[') == 4900
