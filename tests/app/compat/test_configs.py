"""Configuration files: one small model in each decoder's convention, and what is refused."""

import json
import math
import sys

import pytest

import chiasm
from chiasm import InputError, Translator

from support.sample_configs import CONFIGS, FILES, LN10


@pytest.fixture
def config(write):
    """A decoder's configuration, with more lines and with some text replaced."""
    for name, text in FILES.items():
        write(name, text)
    return lambda peer, more="", old="", new="": write(
        "config", CONFIGS[peer].replace(old, new) + more
    )


@pytest.fixture
def translate(run):
    return lambda path, text, *options: run(
        "translate", "--config", path, *options, input=text
    ).stdout.splitlines()


@pytest.mark.parametrize(
    ("peer", "features"),
    [
        (
            "cdec",
            "PhraseModel_0=-3 Swap=1 WordPenalty=-1.30288 LanguageModel=-4.375 Glue=1 "
            "PassThrough=1 LanguageModel_OOV=1",
        ),
        (
            "joshua",
            "tm_pt_0=-3.000 tm_glue_0=2.000 lm_0=-4.375 OOVPenalty=-100.000 WordPenalty=-2.171 "
            "Swap=1.000",
        ),
        ("moses", "LM0= -10.0738 WordPenalty0= -5 PhrasePenalty0= 7 TM= -3 TM_Swap= 1 Glue= 2"),
    ],
)
def test_scores_come_in_each_decoders_convention(config, translate, peer, features):
    (line,) = translate(config(peer), '<seg id="7"> chat noir zz </seg>', "--format", "nbest")
    number, text, values, score = line.split(" ||| ")
    assert (number, text.strip(), score) == ("7", "black cat zz", "-107.375")
    assert (
        sorted(values.split()) == sorted(features.split()) if peer == "cdec" else values == features
    )


def pack_in_place(path, **options):
    chiasm.pack(path, packed := path.with_name("packed"), **options)
    packed.replace(path)


@pytest.mark.parametrize("peer", CONFIGS)
def test_packed_files_serve_a_configuration(config, tmp_path, peer):
    from_text = Translator.from_config(config(peer)).translate("chat noir zz")
    pack_in_place(tmp_path / f"g.{peer}", grammar_format=peer)
    pack_in_place(tmp_path / "lm")
    packed = Translator.from_config(config(peer)).translate("chat noir zz")
    assert (packed.score, packed.features) == (from_text.score, from_text.features)


@pytest.mark.parametrize("peer", CONFIGS)
def test_a_configuration_as_editors_save_it_means_the_same(config, write, peer):
    expected = Translator.from_config(config(peer)).translate("chat noir zz").features
    text = "\ufeff# Notes\n\n" + CONFIGS[peer].replace("\n", " \r\n\r\n\t").rstrip()
    assert Translator.from_config(write("c", text)).translate("chat noir zz").features == expected


@pytest.mark.parametrize("peer", CONFIGS)
def test_every_command_takes_a_configuration(config, run, write, tmp_path, peer):
    source, target = write("source", "chat noir\n"), write("target", "black cat\n")
    system, tuned = ("--config", config(peer)), tmp_path / "tuned"
    assert json.loads(run("forest", source, *system).stdout)["translation"] == "black cat"
    assert json.loads(run("parse", source, target, *system).stdout)["links"] == [[0, 1], [1, 0]]
    assert "black" in run("tree", source, *system).stdout
    assert run("explain", *system, "chat noir", "cat noir").stdout
    run("tune", source, target, *system, "-o", tuned)
    assert run("translate", source, *system, "--weights", tuned, "--format", "text").stdout == (
        "black cat\n"
    )


@pytest.mark.parametrize(
    ("peer", "more", "cause"),
    [
        ("cdec", "beam_prune=3", "config:7: beam_prune = 3 is not supported"),
        ("cdec", "weights2=weights", "weights2 = weights is not supported"),
        ("cdec", "feature_function=RuleShape", "RuleShape is not supported"),
        ("cdec", "feature_function=KLanguageModel -x -n B lm", "without -x"),
        ("cdec", "intersection_strategy=fast_cube_pruning", "fast_cube_pruning is not supported"),
        ("cdec", "add_extra_pass_through_features=3", "add_extra_pass_through_features"),
        ("cdec", "cll_gradient=true", "vector_format=text"),
        ("cdec", "formalism=fst", "config:7: formalism is given twice"),
        ("cdec", "k_best=3\nK-BEST=4", "given twice: as '4', and on line 7 as '3'"),
        ("cdec", "feature_function=KLanguageModel ./lm", "LanguageModel is given twice"),
        ("cdec", "k_best=many", "a whole number"),
        ("cdec", "k_best=²", "a whole number"),
        ("cdec", "scfg_max_span_limit=0", "a whole number from 1"),
        ("cdec", "unique_k_best", "config:7: this is not a setting"),
        ("cdec", "grammar=missing", "config:7: grammar: there is no file missing"),
        ("cdec", "scfg_no_hiero_glue_grammar=true", "no rule rewrites the goal [S]"),
        ("joshua", "search = stack", "search = stack is not supported"),
        ("joshua", "rescore-forest = true", "rescore-forest"),
        ("joshua", "fuzzy_matching = true", "fuzzy_matching"),
        ("joshua", "feature-function = TargetBigram", "TargetBigram is not supported"),
        ("joshua", "feature-function = PhrasePenalty -scale 2", "scale = 2 is not supported"),
        ("joshua", "feature-function = WordPenalty -value 1", "WordPenalty is given twice"),
        ("joshua", "feature-function = LanguageModel -lm_file lm", "lacks its option lm_order"),
        ("joshua", "lm = kenlm 1 false false 100 lm", "lm_order = 1 is not supported"),
        ("joshua", "tm = moses -owner pt -maxspan 0 -path g.moses", "tm = moses"),
        ("joshua", "tm = thrax pt 12 .", "packed grammar"),
        ("joshua", "tm = thrax pt 12 g.cdec", "g.cdec:2: '[1]' is cdec's syntax"),
        ("joshua", "top-n = 1\ntopN = 2", "given twice"),
        ("joshua", "lm_0 2", "config:8: lm_0 already has the weight"),
        ("joshua", "OOVPenalty = 1", "OOVPenalty = 1 is not supported"),
        ("joshua", "Swap 1\nPassThrough 1\nweights-file = weights", "PassThrough weighs -100"),
        ("joshua", "output-format = %s %d", "Leave out %d"),
        ("joshua", "oov-list = NN 0.5 JJ", "labels and probabilities"),
        ("moses", "[drop-unknown]", "drop-unknown is not supported"),
        ("moses", "[stack]\n10", "stack = 10 is not supported"),
        ("moses", "[inputtype]\n2", "inputtype = 2 is not supported"),
        ("moses", "[input-factors]\n0\n1", "input-factors"),
        ("moses", "[search-algorithm]\n0", "given twice"),
        ("moses", "[mapping]\n1 G 0", "1 G 0 is not supported"),
        ("moses", "[feature]\nDistortion", "Distortion is not supported"),
        ("moses", "[feature]\nKENLM name=B factor=1 path=lm", "factor = 1 is not supported"),
        ("moses", "[feature]\nKENLM name=B path=lm", "B has no weight"),
        ("moses", "[feature]\nKENLM name=LM0 path=lm", "LM0 is given twice"),
        ("moses", "TM= 2", "TM is given twice"),
        ("moses", "TM= 1 1", "as many weights as it has values"),
        ("moses", "LM1= 1", "a name from [feature]"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(config, peer, more, cause):
    with pytest.raises(InputError) as error:
        Translator.from_config(config(peer, more))
    assert cause in str(error.value)


def test_a_phrase_based_moses_system_is_refused(config):
    with pytest.raises(InputError, match="search-algorithm = 0 is not supported"):
        Translator.from_config(config("moses", old="[search-algorithm]\n3\n"))


@pytest.mark.parametrize(
    ("peer", "more"),
    [
        ("cdec", "formalism = SCFG\nquiet=true\nfeature_function=WordPenalty\nk_best=1\nk_best=01"),
        ("joshua", "lm_0 1.0\nthreads = 4\nfuzzy-matching = false\nfeature_function = OOVPenalty"),
        ("moses", "TM= 1.0\n[threads]\n4\n[drop-unknown]\n0\n[search-algorithm]\n3"),
    ],
)
def test_repeats_and_harmless_settings_change_nothing(config, peer, more):
    plain = Translator.from_config(config(peer)).translate("chat noir zz")
    assert Translator.from_config(config(peer, more)).translate("chat noir zz") == plain


def test_a_cdec_switch_is_on_whatever_its_value(config, run):
    done = run("translate", "--config", config("cdec", old="=true", new="=false"), input="zz")
    assert done.stdout == "zz\n"
    assert "add_pass_through_rules is on despite its value" in done.stderr


@pytest.mark.parametrize(
    ("peer", "more", "wanted"),
    [
        (
            "cdec",
            "grammar=more\nfeature_function=KLanguageModel -n B lm\nfeature_function=ArityPenalty",
            {"B": -4.5, "B_OOV": 1, "LanguageModel": -4.5, "Arity_0": 2, "Arity_1": 1, "F": 1},
        ),
        (
            "joshua",
            "tm = hiero two 5 more\nlm = kenlm 2 false false 100 lm\n"
            "feature-function = PhrasePenalty -owner two\n"
            "feature-function = ArityPhrasePenalty -owner glue -min-arity 1 -max-arity 1",
            {"lm_0": -4.5, "lm_1": -4.5, "tm_two_0": -4, "PhrasePenalty": 1, "ArityPenalty": 1},
        ),
        (
            "moses",
            "T2= 0\nB= 0 1\n[mapping]\n2 T 2\n[feature]\nKENLM name=B path=lm oov-feature=1\n"
            "PhraseDictionaryMemory name=T2 num-features=1 path=more.moses",
            {"LM0": -4.5 * LN10, "B": -4.5 * LN10, "B_oov": 1, "T2_0": math.log(0.5)},
        ),
    ],
)
def test_several_grammars_and_language_models(config, write, peer, more, wanted):
    write("more", "[X] ||| chien ||| dog ||| 4 F=1\n")
    write("more.moses", "chien [X] ||| dog [X] ||| 0.5 |||\n")
    best = Translator.from_config(config(peer, more)).translate("chat chien")
    assert best.text == "cat dog"
    assert {name: best.features[name] for name in wanted} == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("peer", "texts"), [("cdec", ["cat", "chat"]), ("joshua", ["cat", "chat"]), ("moses", ["cat"])]
)
def test_only_moses_copies_just_the_words_that_no_rule_covers(config, peer, texts):
    assert [t.text for t in Translator.from_config(config(peer)).nbest("chat", 9)] == texts


@pytest.mark.parametrize(
    ("peer", "old", "new"),
    [
        ("cdec", "formalism=scfg", "scfg_max_span_limit=1"),
        ("joshua", "12", "1"),
        ("moses", "20", "1"),
    ],
)
def test_the_span_limit_bounds_the_whole_rule(config, peer, old, new):
    translator = Translator.from_config(config(peer, old=old, new=new))
    assert translator.translate("chat noir").text == "cat noir"


def test_moses_labels_unknown_words_and_lists_on_standard_output(config, write, translate):
    write("labels", "X 0.5\nNN 0.5\n")
    path = config("moses", "[unknown-lhs]\nlabels\n[n-best-list]\n-\n5\ndistinct\n")
    (line,) = translate(path, "zz")
    assert float(line.split(" ||| ")[-1]) == pytest.approx(math.log(0.5) - 4, abs=1e-5)


def test_a_sentences_grammar_serves_that_sentence_alone(config, write, translate):
    write("own", "[X] ||| chien ||| dog\n")
    text = '<seg id="4" grammar="own"> chien </seg> rest\nchien\n'
    assert translate(config("cdec"), text) == ["dog", "chien"]
    lines = translate(config("cdec"), text, "--format", "json")
    assert [json.loads(line)["id"] for line in lines] == [4, 1]


def test_markup_is_read_only_when_asked_for(config, write):
    write("own", "[X] ||| chien ||| dog\n")
    translator, line = Translator.from_config(config("cdec")), '<seg grammar="own"> chien </seg>'
    assert translator.translate(translator.read(line)).text == "dog"
    assert translator.translate(line).text == line


@pytest.mark.parametrize(("name", "cause"), [("bad", "bad:1: too few"), ("gone", "no file gone")])
def test_a_fault_in_a_sentences_grammar_stops_the_run(config, write, run, name, cause):
    write("bad", "[X] ||| chien\n")
    text = f'<seg grammar="{name}"> chien </seg>'
    assert cause in run("translate", "--config", config("cdec"), input=text, status=2).stderr


@pytest.mark.parametrize("line", ["((('chat',0,9),),)", '<seg grammar1="own"> chat </seg>'])
def test_a_malformed_line_is_copied(config, run, line):
    done = run("translate", "--config", config("cdec"), input=f"{line}\nchat\n")
    assert done.stdout == f"{line}\ncat\n"
    assert "standard input:1: copied" in done.stderr


@pytest.mark.parametrize("peer", ["cdec", "joshua"])
def test_a_target_constrains_the_search(config, translate, peer):
    text = "chat noir ||| cat noir\nchat noir ||| noir\nchat noir\n"
    assert translate(config(peer), text, "--format", "text") == ["cat noir", "", "black cat"]


def test_cdec_aligns_by_the_best_derivation(config, translate):
    path = config("cdec", "aligner=true\naligner_use_viterbi=true\n")
    assert translate(path, "chat noir ||| black cat") == ["chat noir ||| black cat ||| 0-1 1-0"]


@pytest.mark.parametrize(
    ("more", "text", "expected"),
    [
        ("output-format = %k %s", "chat[pos=NN] a|b [X] %i", "1 cat a|b [X] %i"),
        ("output-format = %s\nlowercase = true", "CHAT", "cat"),
        (
            "output-format = %s\nlowercase = true\nproject-case = true",
            "Chat CHAT Chat",
            "cat CAT Cat",
        ),
        ("output-format = %S", "¿ dr. x 's chat -lrb- a - b -rrb- ?", "¿Dr. x's cat (a-b)?"),
        ("output-format = %s\nmaxlen = 2", "chat noir zz", "black cat"),
        (
            "output-format = %s\nlattice-decoding = true",
            "((('chat',0,1),),(('<eps>',0,1),),)",
            "cat",
        ),
        ("", "", "0 |||  |||  ||| 0.000"),
    ],
)
def test_joshua_reads_and_prints_lines_its_own_way(config, translate, more, text, expected):
    assert translate(config("joshua", more), f"{text}\n") == [expected]


def test_joshua_escapes_words_before_it_looks_them_up(config, write, translate):
    write("more", "[X] ||| -lsb- ||| -pipe- ||| 0\n")
    assert translate(config("joshua", "tm = thrax pt 5 more"), "[", "--format", "text") == ["|"]


def test_the_command_line_overrides_the_configuration(config, run, translate):
    path = config("cdec", "k_best=2\n")
    assert [len(translate(path, "chat", *o)) for o in ([], ["--nbest", 1])] == [2, 1]
    assert translate(path, "chat", "--format", "text") == ["cat"]
    assert "goes with --grammar" in run("tree", "--config", path, "--goal", "X", status=2).stderr


def test_parse_reads_a_sentences_grammar(config, run, write):
    write("own", "[X] ||| chien ||| dog\n")
    pair = write("source", '<seg grammar="own"> chien </seg>'), write("target", "dog")
    assert json.loads(run("parse", *pair, "--config", config("cdec")).stdout)["reachable"]


@pytest.mark.parametrize(
    ("peer", "rule", "warning"),
    [
        ("cdec", "[Y] ||| ||| the", "rules with an empty source side"),
        ("moses", "[X][X] [X] ||| [X][X] [Y] ||| 1 ||| 0-0", "unary rules"),
    ],
)
def test_rules_that_the_decoder_never_applies_are_named(config, write, caplog, peer, rule, warning):
    Translator.from_config(config(peer))
    assert not caplog.text
    write(f"g.{peer}", FILES[f"g.{peer}"] + rule)
    Translator.from_config(config(peer))
    assert warning in caplog.text


def test_a_cycle_of_unary_rules_is_not_gone_round(config, write):
    write("more", "[Y] ||| [X,1] ||| [1] y ||| 9\n[X] ||| [Y,1] ||| [1] x ||| 9\n")
    assert Translator.from_config(config("cdec", "grammar=more")).translate("chat").text == "cat"


def test_berkeleylm_takes_a_packed_model_only_if_it_lists_unk(config, write, tmp_path):
    path, lm = config("joshua", old="kenlm", new="berkeleylm"), tmp_path / "lm"
    pack_in_place(lm)
    assert Translator.from_config(path).translate("zz").features["lm_0"] == -4
    pack_in_place(write("lm", FILES["lm"].replace("-3\t<unk>\n", "").replace("1=5", "1=4")))
    with pytest.raises(InputError, match="Give the model as an ARPA file"):
        Translator.from_config(path)


def test_joshuas_order_is_checked_under_kenlm_too(config, run):
    pytest.importorskip("kenlm")
    path = config("joshua", old="-lm_order 2", new="-lm_order 1")
    refusal = run("translate", "--config", path, "--lm-backend", "kenlm", input="chat", status=2)
    assert "which is 2" in refusal.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not UTF-8")
@pytest.mark.parametrize("peer", CONFIGS)
def test_a_folder_whose_name_is_not_utf8(peer, config, translate, tmp_path, tmp_path_factory):
    expected = translate(config(peer), "chat")
    folder = tmp_path.rename(tmp_path_factory.mktemp("moved") / "mod\udce8le")
    assert translate(folder / "config", "chat") == expected
    with (folder / "config").open("a") as file:
        file.write("\n[nonsense]\n1\n" if peer == "moses" else "\nnonsense = 1\n")
    with pytest.raises(InputError, match=r"mod\?le/config:"):
        Translator.from_config(folder / "config")


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not UTF-8")
def test_a_limit_names_a_file_whose_name_is_not_utf8(write):
    lines = "".join(f"grammar=g{number}\n" for number in range(1001))
    with pytest.raises(InputError, match=r"cdec\?\.ini.*grammars"):
        Translator.from_config(write("cdec\udce8.ini", f"formalism=scfg\n{lines}"))


def test_an_empty_ini_file_is_refused(write):
    with pytest.raises(InputError, match="has no settings"):
        Translator.from_config(write("moses.ini", "# Nothing.\n"))


def test_a_language_model_with_no_weight_is_named(config, caplog):
    Translator.from_config(config("cdec"), {"languagemodel": 1})
    assert "The weights do not name LanguageModel" in caplog.text
