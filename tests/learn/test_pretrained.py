"""Each family of pretrained translators, against Hugging Face's own tokeniser and network."""

import json

import pytest

torch = pytest.importorskip("torch")

import chiasm  # noqa: E402
from chiasm.learn.neural.transformer.adapters import adapt, merge_adapters, set_share  # noqa: E402
from chiasm.learn.neural.transformer.decoding import decoded  # noqa: E402
from chiasm.learn.neural.transformer.export import exported  # noqa: E402
from chiasm.learn.neural.transformer.network import Network  # noqa: E402
from chiasm.learn.neural.transformer.pretrained import Pretrained  # noqa: E402
from chiasm.learn.neural.transformer.wording import Wording  # noqa: E402
from chiasm.text.preprocessor import Characters  # noqa: E402

from support.translators import FAMILIES, tiny_translator  # noqa: E402

SOURCE, TARGETS = "Je vois le chien.", ["I see the dog.", "I see a cat", "We"]
CODES = {
    "m2m100": ("fr", "en"),
    "nllb": ("fra_Latn", "eng_Latn"),
    "mbart": ("fr_XX", "en_XX"),
    "mbart50": ("fr_XX", "en_XX"),
}
PROMPTS = {"t5": "translate French to English: ", "marian-multi": ">>eng<< "}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("families")
    return {name: (root / name, *tiny_translator(name, root / name)) for name in FAMILIES}


def opened(folders, family):
    return Pretrained(str(folders[family][0]))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_stored_network_gives_the_librarys_own_probabilities(folders, family):
    _, tokenizer, model = folders[family]
    if family in CODES:
        tokenizer.src_lang, tokenizer.tgt_lang = CODES[family]
    source, target = (own := opened(folders, family)).pieces(("fr", "en"))
    given = tokenizer(PROMPTS.get(family, "") + SOURCE, return_tensors="pt").input_ids
    assert source.framed(SOURCE) == given[0].tolist()

    wanted = [(*target.of(text), *target.suffix) for text in TARGETS]
    network = Network(exported(own.module((source, target))))
    found = decoded(network, source.framed(SOURCE), target, wanted)
    for text, pieces in zip(TARGETS, wanted, strict=True):
        labels = tokenizer(text_target=text, return_tensors="pt").input_ids
        logits = model(given, labels=labels).logits[0].detach()
        logits[:, tokenizer.pad_token_id] -= 1e4 * family.startswith("marian")
        log_probs = logits.log_softmax(1)
        # A language's code is given, and not foretold.
        first = labels[0].tolist().index(pieces[0])
        assert tuple(labels[0, first : first + len(pieces)].tolist()) == pieces
        expected = log_probs[range(first, first + len(pieces)), pieces].sum().item()
        assert found[pieces] == pytest.approx(expected, abs=0.03 * len(pieces))
        assert target.text(pieces) == text


@pytest.mark.parametrize("family", FAMILIES)
def test_added_characters_and_control_symbols_are_written_back_as_text(folders, family):
    text = "łąka, Błąd ą ﬁn… </s> <pad> fra_Latn >>eng<< a▁b"
    own = opened(folders, family)
    sides = tuple(side.with_characters(text + "\ufdd0") for side in own.pieces(("fr", "en")))
    assert [side.text(side.of(text)) for side in sides] == [text, text]
    assert not sides[0].can_write("猫")
    module, pieces = own.module(sides), [torch.tensor([side.framed(text)]) for side in sides]
    assert module.states(*pieces).isfinite().all() and len(module.output) == len(sides[1])


@torch.no_grad()
def test_a_full_width_mark_takes_its_share_of_the_plain_ones_probability(folders):
    def chances(signs, written):
        own = opened(folders, "nllb")
        source, target = (side.with_characters(signs) for side in own.pieces(("fr", "en")))
        module, given = own.module((source, target), written), torch.tensor([[5, 6, 7]])
        logits = module.output @ module.states(given, given)[0, -1] + module.bias
        return [logits.softmax(0)[target.spellings.index(sign)].item() for sign in signs]

    [whole], shares = chances("?", ""), chances("?？", "？" * 9)
    assert shares == pytest.approx([0.05 * whole, 0.95 * whole], rel=1e-3)


def test_the_spaces_between_characters_are_no_placeholders():
    words = (writer := Characters()).words("a cat")
    assert Wording(words).text(words, writer, None) == "a cat"


@pytest.mark.parametrize("share", [0, 0.5, 1])
@pytest.mark.parametrize("family", ["t5", "marian"])
@torch.no_grad()
def test_adapters_merge_into_the_weights_or_leave_no_trace(folders, family, share):
    own, pieces = opened(folders, family), [torch.tensor([[5, 6, 7]])] * 2
    before = (module := own.module(own.pieces(("fr", "en")))).states(*pieces)
    adapt(module, torch.float32)
    for weight in (weight for weight in module.parameters() if weight.requires_grad):
        weight.normal_(std=0.5)
    set_share(module, share)
    after = module.states(*pieces)
    merge_adapters(module)
    assert torch.allclose(before, after, atol=0.01) == (share == 0)
    assert torch.allclose(module.states(*pieces), after, atol=1e-3)


@pytest.mark.parametrize(
    ("family", "language", "code"),
    [
        ("nllb", "ar", "arb_Arab"),
        ("nllb", "zh-TW", "zho_Hant"),
        ("nllb", "zh_CN", "zho_Hans"),
        ("nllb", "bam", "bam_Latn"),
        ("nllb", "pt_BR", "por_Latn"),
        ("nllb", "DE", "deu_Latn"),
        ("m2m100", "nb", "__no__"),
        ("m2m100", "sr@latin", "__sr__"),
        ("mbart50", "de-AT", "de_DE"),
    ],
)
def test_a_language_gets_the_models_own_code(folders, family, language, code):
    _, target = opened(folders, family).pieces(("en", language))
    assert folders[family][1].convert_ids_to_tokens(target.prefix[-1]) == code


@pytest.mark.parametrize("family", ["marian-multi", "m2m100", "nllb", "mbart", "mbart50"])
def test_a_language_without_a_code_is_refused(folders, family):
    with pytest.raises(chiasm.InputError, match=r"no code for Huichol \(hch\)"):
        opened(folders, family).pieces(("fr", "hch"))
    with pytest.raises(chiasm.InputError, match="Give --source-lang and --target-lang"):
        opened(folders, family).pieces((None, None))


def test_a_models_own_code_is_never_run(tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(chiasm.InputError, match="cannot be loaded"):
        Pretrained(str(tmp_path))
    assert not (tmp_path / "ran").exists()
