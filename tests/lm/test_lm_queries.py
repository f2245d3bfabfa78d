"""Both back ends against a backoff scorer that is a dict and a recursion."""

import math
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest

from chiasm._native import SENTENCE_END, UNKNOWN, LmState
from chiasm.base.errors import InputError
from chiasm.lm.models import load_lm, word_scores

from support.random_lms import WORDS, arpa, expected_scores, random_model


@pytest.fixture(params=["chiasm", "kenlm"])
def backend(request):
    if request.param == "kenlm":
        pytest.importorskip("kenlm")
    return request.param


def join_randomly(lm, rng, fragments):
    fragments = list(fragments)
    while len(fragments) > 1:
        i = rng.randrange(len(fragments) - 1)
        (left_score, left), (right_score, right) = fragments[i : i + 2]
        change, state = lm.join(left, right)
        fragments[i : i + 2] = [(left_score + right_score + change, state)]
    return fragments[0]


def fragments_of(lm, words):
    return [lm.fragment(lm.word_id(word)) for word in words]


def sentence_score(lm, rng, words):
    fragments = [(0, lm.sentence_start()), *fragments_of(lm, words), lm.fragment(SENTENCE_END)]
    fragments.insert(rng.randint(0, len(fragments)), (0, LmState()))
    return join_randomly(lm, rng, fragments)[0]


def random_sentence(rng, model):
    """Listed n-grams end to end, so that long matches are common."""
    ngrams = rng.choices([*model, ("zork",)], k=rng.randint(0, 4))
    return [w.replace("<unk>", "zork") for n in ngrams for w in n if w not in ("<s>", "</s>")]


@pytest.mark.parametrize("seed", range(40))
def test_any_bracketing_gives_the_backoff_score(seed, backend, write):
    rng = random.Random(seed)
    order = rng.randint(1, 9) if backend == "chiasm" else rng.randint(2, 5)
    model = random_model(rng, order, backend)
    lm = load_lm(write("lm", arpa(model, order)), backend)
    for _ in range(60):
        words = random_sentence(rng, model)
        expected = expected_scores(model, words)
        assert word_scores(lm, words) == expected
        assert sentence_score(lm, rng, words) == sum(expected)


@pytest.mark.parametrize("seed", range(10))
def test_fragments_with_equal_states_are_interchangeable(seed, backend, write):
    rng = random.Random(seed)
    model = random_model(rng, 4, backend)
    lm = load_lm(write("lm", arpa(model, 4)), backend)
    surroundings = [(random_sentence(rng, model), random_sentence(rng, model)) for _ in range(8)]
    fragments = [words for size in range(1, 5) for words in product(WORDS, repeat=size)]
    effects = {}
    for words in fragments:
        score, state = join_randomly(lm, rng, fragments_of(lm, words))
        assert join_randomly(lm, rng, fragments_of(lm, words)) == (score, state)
        effect = [sum(expected_scores(model, [*a, *words, *b])) - score for a, b in surroundings]
        assert effects.setdefault(state, effect) == effect
    assert len(effects) < len(fragments)


def test_states_keep_only_words_that_can_matter(write):
    model = {(word,): (-1, 0) for word in ["<s>", "</s>", *WORDS]} | {("a", "b"): (-0.5, 0)}
    lm = load_lm(write("lm", arpa(model, 3)))

    def state(words):
        return join_randomly(lm, random.Random(0), fragments_of(lm, words))[1]

    assert state("c") == state("d") == state("ab") == state("acd")
    assert state("a") == state("cda") != state("c")
    assert state("bc") == state("bab") != state("c")


@pytest.mark.parametrize("seed", range(10))
def test_the_floor_caps_what_an_unlisted_unknown_word_costs(seed, write):
    rng = random.Random(seed)
    model = random_model(rng, 3)
    if seed % 2:
        model["<unk>",] = (-99.875, 0)
    lm = load_lm(write("lm", arpa(model, 3)), unknown_floor=True)
    for _ in range(60):
        words = [*random_sentence(rng, model), "zork", *random_sentence(rng, model)]
        floor = -1000 if ("<unk>",) in model else -100
        expected = [max(score, floor) for score in expected_scores(model, words)]
        assert sentence_score(lm, rng, words) == sum(expected)


def test_threads_share_a_model(backend, write):
    model = random_model(random.Random(1), 5, backend)
    lm = load_lm(write("lm", arpa(model, 5)), backend)
    rng = random.Random(2)
    sentences = [random_sentence(rng, model) for _ in range(400)]
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(lambda words: word_scores(lm, words), sentences))
    assert scores == [expected_scores(model, words) for words in sentences]


@pytest.mark.parametrize("name", ["lm.packed", "lm.arpa", "lm.arpa.gz", "lm.arpa.xz"])
def test_a_saved_model_scores_the_same(name, write, tmp_path):
    rng = random.Random(3)
    model = random_model(rng, 4)
    model = {ngram: (log_prob, -abs(backoff)) for ngram, (log_prob, backoff) in model.items()}
    load_lm(write("lm", arpa(model, 4))).save(tmp_path / name)
    lm = load_lm(tmp_path / name)
    assert lm.order == 4
    assert lm.word_id("zork") == lm.word_id("<s>") == UNKNOWN
    for _ in range(50):
        words = random_sentence(rng, model)
        assert word_scores(lm, words) == expected_scores(model, words)


def test_a_name_in_capitals_is_written_as_arpa_too(write, tmp_path):
    load_lm(write("lm", arpa(random_model(random.Random(3), 2), 2))).save(tmp_path / "LM.ARPA")
    assert (tmp_path / "LM.ARPA").read_text().startswith("\\data\\\n")


@pytest.fixture
def packed(write, tmp_path):
    model = random_model(random.Random(4), 4)
    load_lm(write("lm", arpa(model, 4))).save(tmp_path / "lm.packed")
    return model, tmp_path / "lm.packed"


def test_a_damaged_table_gives_finite_scores_or_an_error(packed, write, tmp_path):
    model, path = packed
    whole, errors = path.read_bytes(), 0
    for seed in range(300):
        rng = random.Random(seed)
        start = rng.randrange(len(whole) - 40)
        size = rng.choice([1, 4, 40])
        noise = rng.choice([rng.randbytes(size), b"\0" * size, b"\1" * size, b"\xff" * size])
        damaged = write(f"{seed}.packed", whole[:start] + noise + whole[start + size :])
        try:
            lm = load_lm(damaged)
            for _ in range(20):
                assert np.isfinite(sentence_score(lm, rng, random_sentence(rng, model)))
            lm.save(tmp_path / "lm.arpa")
        except InputError as error:
            assert str(damaged) in str(error)
            errors += 1
    assert errors > 50


@pytest.mark.parametrize("options", [{"backend": "kenlm"}, {"unknown_floor": True}])
def test_options_that_need_arpa_refuse_a_packed_model(options, packed):
    with pytest.raises(InputError, match=r"lm\.packed: .* ARPA file"):
        load_lm(packed[1], **options)


@pytest.mark.parametrize("impossible", [["<unk>"], ["a"], ["<unk>", "b"]])
@pytest.mark.parametrize("seed", range(10))
def test_a_log_probability_of_minus_infinity_counts_as_minus_99(backend, impossible, seed, write):
    rng = random.Random(seed)
    model = random_model(rng, 3, "kenlm")
    model |= {(word,): (-99, model.get((word,), (0, 0))[1]) for word in impossible}
    lm = load_lm(write("lm", arpa(model, 3).replace("-99\t", "-inf\t")), backend)
    for _ in range(20):
        words = random_sentence(rng, model)
        assert word_scores(lm, words) == expected_scores(model, words)


def test_a_backoff_that_kenlm_cannot_show_is_refused(write):
    pytest.importorskip("kenlm")
    model = {(word,): (-math.inf, -1) for word in ["<unk>", "<s>", "</s>", "a"]}
    lm = load_lm(write("lm", arpa(model | {("a", "a"): (-1, 0)}, 2)), "kenlm")
    with pytest.raises(InputError, match="does not reveal the backoff"):
        word_scores(lm, ["a"])


def test_a_word_with_a_nul_is_not_its_first_part(backend, write):
    lm = load_lm(write("lm", arpa(random_model(random.Random(0), 2, backend), 2)), backend)
    assert lm.word_id("a\0b") == UNKNOWN != lm.word_id("a")


@pytest.mark.parametrize("sentence", ["", "a b", "b z a"])
def test_a_kenlm_binary_without_an_end_marker_scores_as_in_kenlm(sentence, kenlm_binary):
    expected = pytest.importorskip("kenlm").Model(str(kenlm_binary)).score(sentence)
    assert sum(word_scores(load_lm(kenlm_binary), sentence.split())) == expected


def test_a_line_that_is_not_text_is_refused(backend, write):
    with pytest.raises(InputError, match="lm"):
        load_lm(write("lm", b"mod\xe8le\n"), backend)


def test_a_kenlm_binary_is_known_by_its_content(write):
    path = write("lm.arpa", b"mmap lm http://kheafield.com/code format version 5\n\0")
    with pytest.raises(InputError, match="only the kenlm back end"):
        load_lm(path, "chiasm")
    with pytest.raises(InputError, match="KenLM"):
        load_lm(path)
