from collections import Counter
from random import Random

import pytest

import chiasm
from chiasm._server.answers import Answers
from chiasm._server.requests import Inspect
from chiasm.corpus.links import Links
from chiasm.decoder.lattice import Arc, Lattice, split_compounds
from chiasm.text.compounds import CompoundSplitter
from chiasm.text.encoded import Text
from chiasm.text.orthography import Orthography
from chiasm.text.placeholders import CODE

COMMON = "Hund Leine Arbeit Platz Haus Hausboot Boot kleine 电脑"
# These show that the endings e, s, n and m come and go.
INFLECTED = "Tag Tage Tags Weg Wege Wegs gute guten gutem alte alten altem"
RARE = "Hundeleine Arbeitsplatz Trampolin Skoda-Haus Bootplatz"


def learn(rare=RARE, target="dog Bootplatz", **options):
    source = Text.of([COMMON.split()] * 10 + [rare.split()] + [INFLECTED.split()] * 10)
    return CompoundSplitter.learn(source, Text.of([target.split()]), **options)


def test_rare_words_are_split_unless_the_target_copies_them():
    _, text = learn()
    assert text.sentence(0) == [*COMMON.split()[:-1], "电", "脑"]
    assert " ".join(text.sentence(10)) == "Hund Leine Arbeit Platz Trampolin Skoda Haus Bootplatz"


@pytest.mark.parametrize(
    ("word", "parts", "guess"),
    [
        ("Haus-Platz", "Haus Platz", "Haus Platz"),
        ("Hausbootplatz", "Hausboot Platz", "Hausboot Platz"),
        ("Hundetrampolin", "Hundetrampolin", "Hund Trampolin"),
        ("Hundeleinen", "Hundeleinen", "Hund Leine"),
        ("kleinem", "kleinem", "kleine"),
        ("电话", "电 话", "电 话"),
        *((w, w, w) for w in ["Xyzzy", "Xy-Zzy", "Hund2", "www.Hund.de", "-", "Hund" * 20]),
    ],
)
def test_new_words(word, parts, guess, tmp_path):
    learn()[0].save(tmp_path / "parts")
    splitter = CompoundSplitter.load(tmp_path / "parts")
    assert splitter.parts(word) == parts.split() and splitter.guess(word) == guess.split()
    assert splitter.guess(word, lambda _: True) == parts.split()


def test_letters_are_dropped_only_if_the_corpus_shows_such_endings():
    splitter, _ = CompoundSplitter.learn(Text.of([COMMON.split()] * 10), Text.of([["dog"]]))
    for word in "Hundeleine", "kleinem":
        assert splitter.guess(word) == [word]


def test_capitals_are_spared_where_they_mark_names():
    splitter, _ = learn("Meier Huber", "Meier Huber")
    assert splitter.guess("Hausplatz") == ["Hausplatz"]
    assert splitter.guess("hausplatz") == ["Haus", "Platz"]


def test_a_name_stays_whole_where_the_target_respells_names():
    source = Text.of(
        [["corn", "and", "elius", *["a", "b", "c", "d", "e", "f", "g", "h", "i"]]] * 10
        + [["Peter"]]
    )
    splitter, _ = CompoundSplitter.learn(source, Text.of([["Петро"]]))
    assert splitter.guess("Cornelius") == ["Cornelius"]
    assert splitter.guess("cornelius") == ["corn", "elius"]


@pytest.mark.parametrize("seed", range(20))
def test_new_text_is_split_as_the_training_text_was(seed):
    rng = Random(seed)
    stems = ["".join(rng.choices("ab", k=rng.randint(3, 5))) for _ in range(6)] + ["电", "脑"]

    def word():
        return rng.choice(["", "-", "s"]).join(rng.choices(stems, k=rng.choice([1, 1, 1, 2, 3])))

    sentences = [[word() for _ in range(rng.randint(1, 5))] for _ in range(80)]
    splitter, text = CompoundSplitter.learn(Text.of(sentences), Text.of([[word(), word()]]))
    split = splitter.split(Text.of(sentences))
    links, expected = [], []
    for number, tokens in enumerate(sentences):
        parts = [(i, part) for i, token in enumerate(tokens) for part in splitter.guess(token)]
        assert text.sentence(number) == split.text.sentence(number) == [p for _, p in parts]
        links.append([(rng.randrange(len(parts)), rng.randrange(3)) for _ in range(number % 4)])
        expected.append(sorted({(parts[i][0], j) for i, j in links[-1]}))
    assert list(map(Links.of(links).of_tokens(split).sentence, range(80))) == expected


def paths(lattice, node=0):
    if node == len(lattice.nodes):
        return [("", 0)]
    return [
        (arc.word + rest, arc.features.get("Cost", 0) + cost)
        for arc in lattice.nodes[node]
        for rest, cost in paths(lattice, arc.end)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_a_split_lattice_spells_the_same_paths(seed):
    rng = Random(seed)

    def arc(node):
        word = "".join(rng.choices("abc", k=rng.randint(1, 3)))
        return Arc(word, rng.randint(node + 1, 4), {"Cost": rng.randint(1, 9)})

    lattice = Lattice([[arc(node) for _ in range(rng.randint(1, 3))] for node in range(4)])
    split = split_compounds(lattice, list)
    assert paths(split) == paths(lattice) and {len(word) for word in split.words} == {1}


@pytest.fixture
def model(write, tmp_path):
    words = {"hund": "dog", "leine": "lead", "haus": "house", "rote": "red", "boot": "boat"}
    rng = Random(0)
    sources = [rng.sample(list(words), rng.randint(1, 3)) for _ in range(60)]
    german = [*map(" ".join, sources), *[INFLECTED.lower()] * 10, "rote hausboot"]
    english = [*(" ".join(map(words.get, s)) for s in sources), *["x y z"] * 10, "red house boat"]
    source, english = write("de", "\n".join(german)), "\n".join(english)
    return chiasm.train(source, write("en", english), tmp_path / "m", tokenized=True, tune=False)


def test_links_index_the_users_tokens(model, run, tmp_path):
    source, target, links = "hundeleine roten", "dog lead red", [(0, 0), (0, 1), (1, 2)]
    best = model.translate(source)
    assert (best.text, best.source_words, best.links) == (target, source.split(), links)
    parse = model.parse(source, target)
    assert parse.links == parse.posterior_links() == links
    assert model.align(["hundeleine rote"], [target]) == [links]
    assert model.translate(Lattice.of(source.split())).text == target
    pinned = model.with_options(glossary={"x y": "z"}).translate("x y hundeleine")
    assert pinned.source_words == ["x", "y", "hundeleine"] and pinned.links[-1] == (2, 2)
    assert run("tokenize", "-m", model.path, "--parts", input=source).stdout == "hund leine rote\n"

    run("export", "-m", model.path, "-o", tmp_path / "out")
    last = [(tmp_path / "out" / n).read_text("utf-8").splitlines()[-1] for n in ("source", "links")]
    assert last == ["rote hausboot", "0-0 1-1 1-2"]


def test_what_is_shown_says_how_words_were_split(model, run):
    source = "hundeleine haus"
    assert run("tree", "-m", model.path, input=source).stdout.startswith(f"{source}\n")
    splits = Answers(model).inspect(Inspect(text=source))["splits"]
    assert splits == [{"token": "hundeleine", "parts": ["hund", "leine"]}]
    assert "'hund leine [X] xyz'" in run("lookup", "-m", model.path, "hundeleine [X] xyz").stderr
    report = chiasm.report(["hundeleine xyz"], [["dog lead xyz"]], translator=model)
    assert "1 of 2" in report and "2 of 2" not in report


def test_a_word_that_an_update_teaches_is_not_guessed_at(model):
    assert model.translate("haus boote").text == "house boat"
    updated = model.update("hundeleine boote", "dog lead reboot")
    assert updated.translate("haus boote").text == "house reboot"
    assert updated.translate("hundeleine boote").links == [(0, 0), (0, 1), (1, 2)]


def test_clitics_are_split_off_though_the_apostrophe_mostly_quotes():
    hosts = ["can", "isn", "user", "file", "it", "don", "page"]
    chunks = Counter([*hosts, *(f"{host}'{end}" for host in hosts for end in "ts")])
    chunks.update(f"'{host}'" for host in hosts * 5)
    assert Orthography.learn(chunks, Counter(), "en").split("won't", CODE) == ["won", "'t"]
