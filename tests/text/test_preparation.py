import json
import select
import subprocess
import sys

import pytest
from sacremoses import MosesTokenizer

from chiasm._native import FIRST_WORD
from chiasm.base.errors import InputError
from chiasm.base.files import read_blocks, read_lines
from chiasm.corpus.cleaning import usable_pairs
from chiasm.text.encoded import Text
from chiasm.text.languages import guess_language
from chiasm.text.moses.prose import MosesProse
from chiasm.text.moses.tokenizer import Tokenizer
from chiasm.text.preprocessor import Preprocessor
from chiasm.text.stored import preprocessor_from_json

from support.random_text import ODD_PIECES, PIECES, random_lines


def learned(lines, language):
    """Through JSON, as a model stores it."""
    preprocessor, _ = MosesProse.learn(lines, language)
    return preprocessor_from_json(json.loads(json.dumps(preprocessor.to_json())))


@pytest.mark.parametrize("language", ["en", "fr", "it"])
def test_chunks_agree_with_moses_on_whole_lines(language):
    ours, moses = Tokenizer.for_language(language), MosesTokenizer(language)
    for line in random_lines(0, PIECES):
        # Moses's rules for commas miss the ends of a line.
        assert ours(line) == moses.tokenize(f"A {line} A", escape=False)[1:-1], line


@pytest.mark.parametrize("language", ["en", "fr", "tr", None])
def test_learning_gives_what_tokens_gives(language):
    lines = random_lines(1, PIECES + ODD_PIECES)
    preprocessor, text = MosesProse.learn(iter(lines), language)
    sentences = [text.sentence(number) for number in range(len(text))]
    assert sentences == [preprocessor.words(line) for line in lines]
    words = {word for sentence in sentences for word in sentence}
    assert len(text.vocabulary) == FIRST_WORD + len(words)
    assert all(word.split() == [word] for word in words)


@pytest.mark.parametrize("language", ["en", None])
def test_only_invisible_characters_are_lost(language):
    tokenizer, invisible = Tokenizer.for_language(language), "\u200b\u202e\x00\x1f\x85\xa0 "
    for line in random_lines(2, PIECES + ODD_PIECES):
        assert "".join(tokenizer(line)) == "".join(c for c in line if c not in invisible)


@pytest.mark.parametrize(
    ("language", "line", "tokens"),
    [
        ("en", "“Stop!” said Kim (twice) & left.", "“ Stop ! ” said Kim ( twice ) & left ."),
        ("en", "Kim doesn’t see Mr. Li’s cat.", "Kim doesn 't see Mr. Li 's cat ."),
        ("en", "Its 'aid' and the dogs' food", "Its ' aid ' and the dogs ' food"),
        ("en", 'R&D: "$5.50" or 3% at 10:30...', 'R & D : " $ 5.50 " or 3 % at 10 : 30 ...'),
        ("en", "See (DOTMULTI)", "See ( DOTMULTI )"),
        ("FR", "L’eau, « c’est bon » ?", "L' eau , « c' est bon » ?"),
        ("de", "Er sagt: „Wie geht's?“ am 3. Mai.", "Er sagt : „ Wie geht' s ? “ am 3. Mai ."),
        ("de", "Ein „Stopp“-Schild -nein", "Ein „ Stopp “ -Schild -nein"),
        ("en", "Rule 9(12)(b) of 2009 (LIFE+)", "Rule 9 ( 12 ) ( b ) of 2009 ( LIFE + )"),
        ("en", "Below 2°C, says S&D.", "Below 2 ° C , says S & D."),
        ("en", "It is 'for dogs' now", "It is ' for dogs ' now"),
        ("en", "Two years' work on 'aid' now", "Two years ' work on ' aid ' now"),
        ("en", 'A "mixed” pair of "marks"', 'A " mixed ” pair of " marks "'),
        ("fr", 'Il parle d\'"euro" ici', 'Il parle d \' " euro " ici'),
        ("zh", "“好吗？”“好。”", "“ 好 吗 ？ ” “ 好 。 ”"),
        ("es", "¿Qué? ¡Hola!", "¿ Qué ? ¡ Hola !"),
        ("hi", "मैं (हिन्दी) बोलता हूँ।", "मैं ( हिन्दी ) बोलता हूँ ।"),
        ("th", "(น้ำดื่ม) ที่นี่", "( น้ำดื่ม ) ที่นี่"),
        ("ar", "مَرْحَبًا، كيف حالك؟", "مَرْحَبًا ، كيف حالك ؟"),
        ("he", "(שָׁלוֹם), עולם!", "( שָׁלוֹם ) , עולם !"),
        ("fa", "(می\u200cخواهم)", "( می\u200cخواهم )"),
        ("ko", "(나는) 학생입니다.", "( 나는 ) 학생입니다 ."),
        ("ja", "猫がいる。", "猫 が い る 。"),
        ("zh-CN", "我喜欢北京，也喜欢Tom。", "我 喜欢 北京 ， 也 喜欢 Tom 。"),
        (None, "👩🏽\u200d🔬, 🇫🇷 ❤\ufe0f!", "👩🏽\u200d🔬 , 🇫🇷 ❤\ufe0f !"),
    ],
)
def test_round_trip(language, line, tokens):
    preprocessor = learned([line], language)
    assert preprocessor.words(line) == tokens.split()
    assert preprocessor.render(tokens.split()).text == line


@pytest.mark.parametrize(
    ("language", "training", "text"),
    [
        ("fr", "Rien.", "Quoi ? « 5 % » : non !"),
        ("fr", "Qui? Lui: «oui» à 9\xa0%! Qui? Qui ?", "Quoi? «5 %»: non!"),
        ("fr", "À 10:30 ou 11:30 : oui.", "Quoi ? « 5 % » : non !"),
        ("de", "Nur 9 % davon.", "Quoi? «5 %»: non!"),
    ],
)
def test_punctuation_is_spaced_as_in_the_training_text(language, training, text):
    tokens = ["quoi", "?", "«", "5", "%", "»", ":", "non", "!"]
    assert learned([training] * 5, language).render(tokens).text == text


def test_one_slip_does_not_set_the_spacing():
    assert learned(["Look : a dog."], "en").render(["see", ":", "cats"]).text == "See: cats"


def test_detokenize_reads_the_escapes_of_moses(run):
    tokens = "&quot; Kim &apos;s R &amp; D &quot; is x @-@ ray &amp;lt; &#91; 1 &#93; &eacute;"
    text = run("detokenize", "--lang", "en", input=tokens).stdout
    assert text == '"Kim\'s R&D" is x-ray &lt; [1] &eacute;\n'


def test_casing():
    preprocessor = learned(["The cat saw us.", "Kim and the US saw Kim.", "Paris? In Paris."], "en")
    assert " ".join(preprocessor.words("“The CAT! Kim saw paris.")) == "“ the cat ! Kim saw Paris ."
    assert preprocessor.words("US cats. Zork") == ["US", "cats", ".", "Zork"]
    assert preprocessor.render(["“", "the", "cat", "!", "the", "end"]).text == "“The cat! The end"
    assert preprocessor.render(["iPhones", "?", "3", "cats"]).text == "iPhones? 3 cats"


def test_lower_cased_corpus_gives_lower_cased_output():
    preprocessor = learned(["the cat is in paris."], "en")
    assert (
        preprocessor.render(preprocessor.words("The cat is in Paris.")).text
        == "the cat is in paris."
    )


def test_turkish_i():
    preprocessor = learned(["Bu iyi ve ılık."], "tr")
    assert preprocessor.words("İyi. Ilık") == ["iyi", ".", "ılık"]
    assert preprocessor.render(["iyi", ".", "ılık"]).text == "İyi. Ilık"


def test_look_alikes_are_one_word():
    assert learned([], "fr").words("l’e\u0301te\u0301") == ["l'", "été"]


def test_verbatim():
    preprocessor = preprocessor_from_json(Preprocessor().to_json())
    assert preprocessor.words(" a \xa0 B’s  <s>.\t") == ["a", "B’s", "<s>."]
    assert preprocessor.render(["a", "."]).text == "a ."


def test_plain_words_do_not_load_moses(monkeypatch):
    preprocessor = learned(["Il a vu M. Li."], "fr")
    monkeypatch.setitem(sys.modules, "sacremoses", None)
    assert preprocessor.words("Il a 2 amis, n'est-ce pas, M. Li ?")[4:7] == [",", "n'", "est-ce"]


def test_chinese_without_jieba(monkeypatch):
    monkeypatch.setitem(sys.modules, "jieba", None)
    with pytest.raises(InputError, match=r"chiasm\[zh\]"):
        MosesProse.learn(["你好"], "zh")


def test_chinese_under_another_name_warns_once(run):
    result = run("tokenize", input="我们都喜欢北京。\n" * 2)
    assert result.stderr.count("unsegmented Chinese") == 1


@pytest.mark.parametrize(
    ("name", "language"),
    [
        *[("a/train.de", "de"), ("train.FR.xz", "fr"), ("dev.en.0", "en"), ("x.zh-CN.txt", "zh")],
        *[("a.txt", None), ("a.src", None), ("a.gz", None), ("a.de-en", None), ("-", None)],
        *[("a.deu", "de"), ("a.ger", "de")],
    ],
)
def test_guess_language(name, language):
    assert guess_language(name) == language


def test_cleaning(caplog):
    source = Text.of(["a"] * length for length in [9, 0, 101, 10, 1, 100])
    target = Text.of(["x"] * length for length in [1, 1, 1, 1, 0, 100])
    assert usable_pairs(source, target).tolist() == [True, False, False, False, False, True]
    assert caplog.messages == [
        "Skipped 4 of 6 pairs: 2 with an empty side (first at line 2), 1 longer than 100 tokens "
        "(first at line 3), 1 with one side over 9 times as long as the other (first at line 4)."
    ]


def test_commands(run, write):
    tokens = run("tokenize", write("a.en", "\ufeffIt's “so”.\r\n\na\rb\u2028c")).stdout
    assert tokens == "It 's “ so ” .\n\na b c\n"
    assert run("detokenize", "--lang", "EN", input=tokens).stdout == "It's “so”.\n\na b c\n"
    assert "language code" in run("tokenize", "--lang", "German", input="", status=2).stderr
    assert "a.fr:2" in run("tokenize", write("a.fr", b"ok\ncaf\xe9\n"), status=2).stderr


@pytest.mark.parametrize("read", [read_lines, read_blocks])
@pytest.mark.parametrize(
    ("text", "lines"),
    [("a\rb\r", [1]), ("a\rb\r\n", [1]), ("a\r\nb\r c\nd\re", [2]), ("a\r", []), ("a\r\r \nb", [])],
)
def test_the_first_carriage_return_inside_a_line_warns(read, text, lines, write, caplog):
    path = write("a.en", text)
    list(read(path))
    assert [message.split(": ")[0] for message in caplog.messages] == [f"{path}:{n}" for n in lines]


@pytest.mark.parametrize("command", ["tokenize", "detokenize"])
def test_answers_through_an_open_pipe(command):
    arguments = [sys.executable, "-m", "chiasm", command]
    with subprocess.Popen(arguments, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"a\n")
        assert select.select([process.stdout], [], [], 120)[0]
        assert process.stdout.readline() == b"a\n"
