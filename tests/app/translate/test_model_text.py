"""A model's text steps: its tokens, links, characters and paragraphs. The text is model-written."""

from collections import Counter
from itertools import pairwise, product
from random import Random

import numpy as np
import pytest

import chiasm
from chiasm._translate.sentences import split_sentences
from chiasm.corpus.align.characters import link_every_character
from chiasm.corpus.align.lexicon import Lexicon
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.corpus.links import Links
from chiasm.text.encoded import Text
from chiasm.text.preprocessor import Characters
from chiasm.text.prose import Prose
from chiasm.text.stored import preprocessor_from_json

from support.paths import EXAMPLES
from support.tiny import write_sides

SIDES = EXAMPLES / "train.fr", EXAMPLES / "train.en"
PARAGRAPH = ["Je vois le chat.", "Le livre est dans la cuisine !", "Il voit Marie."]


def test_tokenize_and_detokenize_do_as_the_model_does(model, run):
    line = "Il voit l’ami de {Name}, sur https://a.example/b?c.\n"
    tokens = run("tokenize", "-m", model.path, input=line).stdout
    assert tokens == "il voit ▁l’ ami de {Name} , sur https://a.example/b?c .\n"
    assert run("detokenize", "-m", model.path, input="he sees it !\n").stdout == "He sees it!\n"
    french = run("detokenize", "-m", model.path, "--side", "source", input="il voit !\n")
    assert french.stdout == "Il voit !\n"
    assert "--side" in run("tokenize", "-m", model.path, "--lang", "fr", status=2).stderr


def test_the_text_steps_from_python(model):
    assert list(chiasm.tokenize(["L'eau, froide."], "fr")) == ["L' eau , froide ."]
    assert list(chiasm.detokenize(["it &apos;s cold ."], "en")) == ["it's cold."]
    assert model.tokenize("The cat.", side="target") == ["the", "cat", "."]
    assert model.detokenize(["il", "voit", "!"], side="source") == "Il voit !"
    french, english = (
        list(chiasm.tokenize(side.read_text("utf-8").splitlines())) for side in SIDES
    )
    links = chiasm.align(["le chat noir", *french], ["the black cat", *english])
    assert links[0] == [(0, 0), (1, 2), (2, 1)]


def test_the_saved_aligner_links_one_new_pair(model, run, write):
    source = write("source", "Le chat noir voit le quokka .\n\n")
    target = write("target", "The black cat sees the wallaby .\nAlone\n")
    links = run("align", "-m", model.path, source, target).stdout
    assert links == "0-0 1-2 2-1 3-3 4-4 5-5 6-6\n\n"
    assert model.align(["chat noir"], ["black cat"]) == [[(0, 1), (1, 0)]]


@pytest.mark.parametrize("seed", range(10))
def test_the_lexicon_counts_links_and_jumps(seed, tmp_path):
    random = Random(seed)
    sides = [[random.choices(w, k=random.randint(1, 12)) for _ in range(6)] for w in ("abc", "xyz")]
    links = [
        [(i, j) for i, j in product(range(len(f)), range(len(e))) if random.random() < 0.1]
        for f, e in zip(*sides, strict=True)
    ]
    Lexicon.of(AlignedCorpus(*map(Text.of, sides), Links.of(links))).save(tmp_path / "saved")
    lexicon = Lexicon.load(tmp_path / "saved")

    pairs, jumps = Counter(), np.zeros(17)
    for source, target, own in zip(*sides, links, strict=True):
        pairs.update((source[i], target[j]) for i, j in own)
        path = [min(i for i, k in own if k == j) for j in sorted({j for _, j in own})]
        for start, end in pairwise([-1, *path, len(source)]) if own else ():
            jumps[8 + max(-8, min(8, end - start))] += 1
    assert lexicon.source.jumps.sum(axis=0).tolist() == jumps.tolist()
    twice, counted = lexicon + lexicon, Counter()
    for f, e, count in zip(twice.sources, twice.targets, twice.links, strict=True):
        counted[twice.source.vocabulary[f], twice.target.vocabulary[e]] += count
    assert counted == pairs + pairs


def test_characters_learn_a_transliteration(write, tmp_path):
    """Cyrillic to Latin, where a letter may give two, and е depends on where it stands."""
    random = Random(0)
    latin = dict(zip("бвдкмнаеиоужшчя", [*"bvdkmnaeiou", "zh", "sh", "ch", "ya"], strict=True))

    def name():
        words = ["".join(random.choices([*latin], k=random.randint(2, 7))) for _ in range(2)]
        spelt = ["y" * (word[0] == "е") + "".join(map(latin.get, word)) for word in words]
        return " ".join(words).title(), " ".join(spelt).title()

    names = [name() for _ in range(700)]
    files = [write(f"side{n}", "\n".join(pair[n] for pair in names[100:])) for n in (0, 1)]
    chiasm.train(*files, tmp_path / "model", unit="char", tune=False, threads=1)
    model = chiasm.load(tmp_path / "model")
    assert sum(model.translate(source).text == target for source, target in names[:100]) >= 95
    assert model.with_options(glossary={"Дон": "Donne"}).translate("Дон Кин").text == "Donne Kin"
    assert model.update("Ян Ким", "Jan  Kim").translate("Ян Ким").text == "Jan  Kim"


@pytest.mark.parametrize("unit", ["target-char", "char"])
def test_a_target_of_characters_may_have_more_spaces_than_its_source(unit, write, tmp_path):
    sides = {"f": "ab\ncd\nab cd\ncd ab\n", "e": "w x\ny z\nw x y z\ny z w x\n"}
    files = [write(name, text * 10) for name, text in sides.items()]
    model = chiasm.train(*files, tmp_path / "model", unit=unit, tune=False)
    assert model.translate("ab cd").text == "w x y z"


def test_every_character_shares_a_link_within_its_own_pair():
    source, target = (Text.of(map(list, side.split())) for side in ("ab c de", "vwxy z xy"))
    links = Links.of([[(0, 1), (1, 2)], [], [(1, 1)]])
    filled = link_every_character(links, source, target, (True, True))
    assert list(filled.lines()) == ["0-0 0-1 1-2 1-3", "", "0-0 0-1 1-1"]


@pytest.mark.parametrize("tokenized", [False, True])
def test_a_source_of_characters_keeps_tags_and_spaces(tmp_path, tokenized):
    words = ["".join(letters) for letters in product("abc", repeat=3)]
    sounds = [" ".join(word.translate(str.maketrans("abc", "opk"))) for word in words]
    options = {"unit": "source-char", "tokenized": tokenized, "tune": False, "threads": 1}
    model = chiasm.train(*write_sides(tmp_path, words, sounds), tmp_path / "model", **options)
    assert model.translate("<b>ab</b>c").text == "<b>o p</b> k"
    assert model.translate("abc  cab").text == "o p k k o p"
    assert model.translate("abc <b>cab</b> a").text == "o p k <b>k o p</b> o"


def test_characters_have_markup_only_in_paired_tags():
    assert Characters().words("<i>ab</i>c") == [*"abc"]
    assert Characters().reversible("<i>a</i>") == [*"<i>a</i>"]
    assert Characters().words("su&Al<b>") == [*"su&Al<b>"]
    assert preprocessor_from_json({"characters": True, "reads_tags": False}).words("<i>a</i>") == [
        *"<i>a</i>"
    ]


def test_characters_keep_spaces_and_marks():
    steps = Characters()
    tokens = steps.words(" e\u0301 \t<sp>▁ น้ำ ")
    assert tokens == ["é", "<sp>", *"<sp>▁", "<sp>", "น้ำ"]
    assert steps.render(tokens).text == "é <sp>▁ น้ำ"


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. Kim met J. Doe in the U.S. Army. |It cost 3.50 at No. 5! |Why? |2 left."),
        ("en", "“Stop! Go home,” she said. |He left (it rained. It poured). |“Why?” |No idea."),
        ("en", "Yahoo! is big. |See https://a.example/B.C. |{name} is in. |(Fine.) |Wait... No"),
        ("en", "1. |Open it. |He said 'no.' |'Why?' |A 5\" nail. |Done?! |Yes."),
        ("de", "Am 3. Oktober kam z. B. Prof. Weiß. |„Gut.“ |Ende."),
        ("fr", "M. Roux dit : « Non. |Jamais ! » |Pourquoi ? |— Parce que."),
        ("zh", "我喜欢猫。|“好。|走吧！”他说。|你呢？|“不。”"),
        ("hi", "वह आया। |वह गया।"),
    ],
)
def test_where_sentences_start(language, marked):
    steps, line = Prose.learn([["a"]], language)[0], marked.replace("|", "")
    found = split_sentences(steps.analyse(line), lambda text, at: steps.analyse(text, spans=at))
    expected = marked.removeprefix("1. |").split("|")  # A list's marker is in no sentence.
    assert [sentence.own_text for sentence in found] == list(map(str.strip, expected))


def test_a_paragraph_is_its_sentences_joined(model):
    whole, parts = model.translate(" ".join(PARAGRAPH)), list(map(model.translate, PARAGRAPH))
    assert whole.text == " ".join(part.text for part in parts)
    assert whole.score == pytest.approx(sum(part.score for part in parts))

    def linked(t):
        return [(t.source_words[i], t.target_words[j]) for i, j in t.links]

    assert linked(whole) == [pair for part in parts for pair in linked(part)]
    for node in whole.derivation.walk():
        assert node.words("source") == whole.source_words[slice(*node.span)]


def test_a_paragraph_lists_the_best_combinations(model):
    lists = [[t.score for t in model.nbest(sentence, 6)] for sentence in PARAGRAPH]
    expected = sorted(map(sum, product(*lists)), reverse=True)[:6]
    assert [t.score for t in model.nbest(" ".join(PARAGRAPH), 6)] == pytest.approx(expected)


def test_tokenised_models_take_a_line_whole(tmp_path):
    def is_whole(path):
        found = chiasm.load(path).translate("Je vois le chat . Il voit 3 chats .")
        return found.derivation.children[-1].label == "X"

    assert is_whole(chiasm.train(*SIDES, tmp_path / "a", tune=False, tokenized=True).path)
    assert not is_whole(chiasm.train(*SIDES, tmp_path / "b", tune=False).path)
