"""One analysis of a line, offsets on both sides, rescorers, and translators in other processes."""

import multiprocessing
import pickle
import shutil
from dataclasses import replace
from random import Random
from unittest.mock import patch

import pytest

import chiasm
from chiasm import _native
from chiasm._translate.rescorers import Features
from chiasm.text.preprocessor import Characters, Preprocessor
from chiasm.text.prose import Prose

from support.paths import STORED
from support.random_text import ODD_PIECES, PIECES, random_lines
from support.sample_inputs import INPUTS

GRAMMAR = "".join(f"[X] ||| a ||| {word} ||| F={-n}\n" for n, word in enumerate(["x", "yy", "zzz"]))
LINES = [
    line
    for name in ("plain", "paragraphs", "literals", "corrections", "compounds", "terms", "long")
    for line in INPUTS[name]
    if line.strip()
]


@pytest.fixture(scope="module")
def model():
    rows = (row.partition("\t") for row in INPUTS["terms.tsv"])
    glossary = {term: translation for term, _, translation in rows}
    return chiasm.load(STORED / "v3/raw").with_options(glossary=glossary)


def folded(words):
    return [word.casefold().replace("’", "'") for word in words]


@pytest.mark.parametrize("kind", ["verbatim", "characters", "prose"])
def test_tokens_lie_where_their_offsets_say(kind):
    lines = random_lines(2, [*PIECES, *ODD_PIECES, "%s", "www.a.example/b?c", "{x}", "中文字"])
    steps = {"verbatim": Preprocessor(), "characters": Characters()}.get(kind)
    steps = steps or Prose.learn([lines], "en")[0]
    for line in lines:
        sentence = steps.analyse(steps.markup(line).text)
        assert sentence.words == steps.words(line)
        edges = [edge for token in sentence.tokens for edge in (token.start, token.end)]
        assert edges == sorted(edges)
        gaps = zip([0, *edges[1::2]], [*edges[::2], None], strict=True)
        assert not any(c.isprintable() and c != " " for i, j in gaps for c in sentence.text[i:j])
        words = Random(line).sample(sentence.words, len(sentence.words))
        rendered = steps.render(words)
        assert rendered.words == words
        assert "".join("".join(rendered.written).split()) == "".join(rendered.text.split())


@pytest.mark.parametrize("line", LINES, ids=range(len(LINES)))
def test_a_translation_has_offsets_on_both_sides(model, line):
    for found in model.nbest(line, 3):
        assert (found._source.text, found._target.text) == (line, found.text)
        assert folded(found._source.written) == folded(found.source_words)
        assert folded(found._target.written) == folded(found.target_words)


@pytest.mark.parametrize("line", LINES, ids=range(len(LINES)))
def test_a_line_is_tokenised_once(model, line):
    source = model._pipeline.source
    with patch.object(Prose, "tokenize", autospec=True, side_effect=Prose.tokenize) as calls:
        model.translate(line)
    assert sum(call.args[0] is source for call in calls.call_args_list) == 1


def test_tokenize_keeps_a_placeholder_whole_as_a_model_does(model):
    line = "voir https://a.example/b?c=1, %(n)d et {user}."
    assert list(chiasm.tokenize([line], "fr")) == [" ".join(model.tokenize(line))]
    assert "https://a.example/b?c=1" in model.tokenize(line)


def test_a_rescorer_sees_rendered_translations_and_is_tuned(write):
    def letters(request, nbest):
        return {"Letters": [len(own.text.replace(" ", "")) for own in request.rendered(nbest)]}

    plain = chiasm.Translator.from_grammar(write("g", GRAMMAR), {"F": 1, "PassThrough": -9})
    search = plain._pipeline.search.with_rescorers({"letters": Features(letters)})
    rescored = plain._with(replace(plain._pipeline, search=search))
    best = rescored.with_options(weights={"Letters": 2}).translate("a a")
    assert (best.text, best.score, best.features["Letters"]) == ("zzz zzz", 8, 6)
    sources, references = ["a a a a"] * 10, [["zzz zzz zzz zzz"] * 10]
    tuned = rescored.with_options(weights={"F": 0.1}).tune(sources, references, threads=1)
    assert "Letters" in tuned.weights and tuned.translate("a").text == "zzz"


@pytest.mark.parametrize(
    "line", ["Je vois le film et %s.", "Marie a 3 lettres.", "Julie a bidule."]
)
def test_a_sentence_is_parsed_once(model, line):
    with patch.object(_native, "parse_source", side_effect=_native.parse_source) as calls:
        assert len(model.nbest(line, 5)) == 5
    assert calls.call_count == 1


@pytest.mark.parametrize("method", [pytest.param("fork", marks=pytest.mark.posix), "spawn"])
def test_a_pool_of_processes_translates_as_one_does(model, method, write):
    grammar = write("g", GRAMMAR)
    config = write("cdec.ini", "formalism=scfg\ngrammar=g\nadd_pass_through_rules=true\n")
    translators = [
        model.with_options(weights={"Glue": 1}, pop_limit=3, mbr=True),
        chiasm.Translator.from_grammar(grammar, {"F": -1}, table_limit=2),
        pickle.loads(pickle.dumps(chiasm.Translator.from_config(config, {"F": -1}))),
    ]
    lines = [*INPUTS["terms"], "a a"]
    with multiprocessing.get_context(method).Pool(2) as pool:
        for translator in translators:
            assert pool.map(translator.translate, lines) == list(map(translator.translate, lines))


def test_a_pool_says_so_if_the_model_has_changed(tmp_path):
    model = chiasm.load(shutil.copytree(STORED / "v1/raw", tmp_path / "model"))
    model.update("Un lama.", "A llama.")
    with (
        multiprocessing.Pool(1) as pool,
        pytest.raises(chiasm.InputError, match="updated or trained since it was opened"),
    ):
        pool.map(model.translate, ["Un lama."])
