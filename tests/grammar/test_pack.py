import pytest

import chiasm

GRAMMAR = "[X] ||| chat ||| cat ||| 0.5 Rare=1\n[X] ||| [X,1] noir ||| black [1] ||| 0.25\n"
ARPA = (
    "\\data\\\nngram 1=5\n\n\\1-grams:\n"
    "-99\t<s>\n-1\t</s>\n-3\t<unk>\n-0.5\tcat\n-0.25\tblack\n\n\\end\\\n"
)


def test_packed_files_translate_as_their_text_does(run, write, tmp_path):
    weights = write("weights", "PhraseModel_0 2\nLanguageModel 1\nPassThrough -9\n")
    texts = write("grammar", GRAMMAR), write("lm.arpa", ARPA)
    run("pack", texts[0], "-o", tmp_path / "g.pack")
    run("pack", "-o", tmp_path / "lm.pack", input=ARPA)
    for grammar, lm in texts, (tmp_path / "g.pack", tmp_path / "lm.pack"):
        best = chiasm.Translator.from_grammar(grammar, weights, lm).translate("chat noir")
        assert (best.text, best.score) == ("black cat", pytest.approx(2 * 0.75 - 1.75))


def test_a_packed_grammar_keeps_the_syntax_that_it_was_read_in(write, tmp_path):
    packed = tmp_path / "g.pack"
    chiasm.pack(write("g", "[S] ||| a ||| b ||| 2\n"), packed, grammar_format="joshua")
    assert chiasm.Translator.from_grammar(packed, {"tm_pt_0": 1}).translate("a").score == -2
    with pytest.raises(chiasm.InputError, match=r"read as joshua .* --grammar-format cdec"):
        chiasm.Translator.from_grammar(packed, {}, grammar_format="cdec")


@pytest.mark.parametrize(
    ("text", "cause"),
    [(GRAMMAR + "[X] ||| a\n", "in:3: too few fields"), ("", "is empty"), (ARPA[:-20], "in")],
)
def test_a_failure_leaves_the_old_file_alone(run, write, tmp_path, text, cause):
    old = write("old.pack", "old")
    assert cause in run("pack", write("in", text), "-o", old, status=2).stderr
    assert old.read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"in", "old.pack"}


def test_weights_with_joshuas_names_make_the_values_costs(write):
    grammar = write("grammar", "[X] ||| a ||| likely ||| 0.5\n[X] ||| a ||| rare ||| 3\n")

    def best(weights, **options):
        found = chiasm.Translator.from_grammar(grammar, {**weights, "PassThrough": -9}, **options)
        return found.translate("a")

    assert ((found := best({"tm_pt_0": 1})).text, found.score) == ("likely", -0.5)
    assert best({"PhraseModel_0": 1, "tm_pt_0": 1}).score == 3
    assert best({"tm_pt_0": 1}, grammar_format="cdec").score == 0
