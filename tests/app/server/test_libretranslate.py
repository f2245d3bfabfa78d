"""LibreTranslate's protocol, with the requests that its clients send."""

import asyncio
import shutil
import threading
from urllib.error import HTTPError

import httpx
import pytest
from libretranslatepy import LibreTranslateAPI

import chiasm
from chiasm._server.routes import application

from support.paths import EXAMPLES
from support.serving import serving

FRENCH, ENGLISH = "Je ne veux pas travailler.", "I do not want to work."
ASKED = {"q": FRENCH, "source": "fr", "target": "en", "api_key": "sésame"}
UNKNOWN = "The word 'Zoé' is unknown to the model."


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """French to English, English to French, and a few model-written lines of German to English."""
    folder, files = (
        tmp_path_factory.mktemp("models"),
        [EXAMPLES / "train.fr", EXAMPLES / "train.en"],
    )
    (german := folder / "pairs.de-en.tsv").write_text(
        "Der Hund schläft.\tThe dog sleeps.\n" * 3, "utf-8"
    )
    corpora = enumerate([files, files[::-1], [german]])
    return [chiasm.train(*c, output=folder / f"{n}", tune=False, threads=1) for n, c in corpora]


@pytest.fixture(scope="module")
def address(models):
    (terms := models[0].path.with_name("terms.tsv")).write_text("fr\ten\tde\nquokka\twallaby\tQ\n")
    arguments = [word for model in models for word in ("-m", model.path)]
    with serving(*arguments, "--glossary", terms, "--api-key", "sésame") as address:
        yield address


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


def answer(client, **changes):
    response = client.post("translate", json=ASKED | changes)
    assert response.status_code == 200, response.text
    return response.json()


@pytest.mark.parametrize("format", ["text", "html"])
def test_each_text_has_its_warnings(client, format):
    assert answer(client, q=[FRENCH, "Je vois Zoé."], format=format)["warnings"] == [[], [UNKNOWN]]


def test_libretranslatepy(address, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    api = LibreTranslateAPI(address, "sésame")
    assert api.languages() == [
        {"code": "de", "name": "German", "targets": ["en"]},
        {"code": "en", "name": "English", "targets": ["fr"]},
        {"code": "fr", "name": "French", "targets": ["en"]},
    ]
    assert api.translate(FRENCH, "fr", "en") == ENGLISH
    assert api.translate("the cat", "en-GB", "fr_CA") == "le chat"
    assert api.translate("Je vois le quokka.", "fr", "en") == "I see the wallaby."
    with pytest.raises(HTTPError, match="403"):
        LibreTranslateAPI(address, "other").translate(FRENCH, "fr", "en")


def test_every_way_to_send_the_fields(client):
    fields = ASKED | {"q": "Je vois Zoé."}
    unescaped = "&".join(f"{name}={value}" for name, value in fields.items())
    multipart = {name: (None, value) for name, value in fields.items()}
    ways = {"json": fields, "data": fields, "params": fields, "files": multipart}
    for way, content in (ways | {"content": unescaped}).items():
        response = client.post("translate", **{way: content})
        assert response.json() == {"translatedText": "I see Zoé.", "warnings": [UNKNOWN]}, way
        assert response.headers["content-type"] == "application/json; charset=utf-8"


def test_a_list_with_weblates_masks(client):
    texts = ["Je vois [X8X].", "", "[X0X] ne veut pas travailler.\n", "[X0X][X3X]"]
    wanted = ["I see [X8X].", "", "[X0X] does not want to work.\n", "[X0X][X3X]"]
    assert answer(client, q=texts * 5) == {"translatedText": wanted * 5}


def test_weblates_probe_passes_without_its_pair(client):
    assert answer(client, q=["test"], source="en", target="de") == {"translatedText": ["test"]}


def test_auto_chooses_the_model_for_each_text(client):
    found = answer(client, q=["Der Hund schläft.", FRENCH], source="auto")
    assert found["translatedText"] == ["The dog sleeps.", ENGLISH]
    assert [detected["language"] for detected in found["detectedLanguage"]] == ["de", "fr"]
    assert answer(client, source="auto")["detectedLanguage"] == {
        "confidence": 100,
        "language": "fr",
    }


def test_html_as_mastodon_sends_it(client):
    page = '<p>{}</p><p><span translate="no">chat &amp; chien</span></p><p>{}</p>'
    found = answer(client, q=page.format(FRENCH, "Je vois le <b>chat</b>."), format="html")
    assert found["translatedText"] == page.format(ENGLISH, "I see the <b>cat</b>.")


@pytest.mark.parametrize(
    ("changes", "status", "reason"),
    [
        ({"q": ""}, 400, "q"),
        ({"q": []}, 400, "q"),
        ({"q": [1]}, 400, "q"),
        ({"q": ["a"] * 201}, 400, "200 texts"),
        ({"q": "a " * 40_000}, 400, "50,000 characters"),
        ({"q": "a\0", "format": "html"}, 400, "not text"),
        ({"source": None}, 400, "source"),
        ({"source": "en", "target": "de"}, 400, "not supported"),
        ({"target": "auto"}, 400, "not a language"),
        ({"format": "pdf"}, 400, "format"),
        ({"api_key": None}, 400, "API key"),
        ({"api_key": "sesame"}, 403, "Invalid API key"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_have_libretranslates_statuses(client, changes, status, reason):
    response = client.post("translate", json=ASKED | changes)
    assert (response.status_code, reason in response.json()["error"]) == (status, True)
    assert response.headers["content-type"] == "application/json; charset=utf-8"


def test_an_error_names_the_field_as_it_was_sent(client):
    error = client.post("translate", json=ASKED | {"q": 1}).json()["error"]
    assert error == "q: Send a text, or a list of texts."


def test_a_broken_form_is_refused(client):
    assert "UTF-8" in client.post("translate", content=b"q=%E9").json()["error"]
    response = client.post(
        "translate", content="q", headers={"Content-Type": "multipart/form-data"}
    )
    assert response.status_code == 400 and response.json()["error"]


def test_the_key_guards_the_inspector_too(client):
    for auth, status in (None, 401), (("me", "other"), 401), (("me", "sésame"), 200):
        assert client.post("api/lookup", json={"phrase": "chat"}, auth=auth).status_code == status


def test_two_models_of_one_pair_are_refused(models):
    with pytest.raises(chiasm.InputError, match="Two of the models translate fr to en"):
        application([*models, models[0]])


def in_process(app):
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")


def test_the_server_follows_the_models_folder(models, tmp_path):
    model = chiasm.load(shutil.copytree(models[0].path, tmp_path / "model"))

    async def check(client):
        async def translation():
            return (await client.post("translate", json=ASKED)).json()["translatedText"]

        assert await translation() == ENGLISH
        model.update(FRENCH, "No work for me.")
        assert await translation() == "No work for me."
        model.remove(FRENCH)
        assert await translation() == ENGLISH
        model.with_options(weights={"Glue": -0.25}).save_weights()
        assert (await client.get("api/system")).json()["weights"]["Glue"] == -0.25
        shutil.rmtree(model.path, ignore_errors=True)  # Windows keeps the mapped files.
        assert await translation() == ENGLISH

    asyncio.run(check(in_process(application(model))))


def test_work_past_the_bound_is_refused_until_there_is_room(models):
    started, may_end = threading.Semaphore(0), threading.Event()

    def held(translations):
        started.release()
        may_end.wait(60)
        return [{}] * len(translations)

    async def check(client):
        busy = [asyncio.create_task(client.post("translate", json=ASKED)) for _ in range(2)]
        for _ in busy:
            await asyncio.to_thread(started.acquire, timeout=60)
        refused = await client.post("translate", json=ASKED)
        may_end.set()
        assert refused.status_code == 429 and "Slowdown" in refused.json()["error"]
        assert [response.status_code for response in await asyncio.gather(*busy)] == [200, 200]
        assert (await client.post("translate", json=ASKED)).status_code == 200

    asyncio.run(
        check(in_process(application(models[0].with_options(reranker=held), max_requests=2)))
    )
