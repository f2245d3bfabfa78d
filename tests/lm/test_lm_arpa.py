import gzip

import pytest

import chiasm
from chiasm.base.errors import InputError
from chiasm.lm.models import load_lm, word_scores

ARPA = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-3\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-0.75\ta\t-0.25

\\2-grams:
-0.125\t<s> a
-1.5\ta a

\\end\\
"""
SENTENCE = ["a", "a", "zork", "a"]
SCORES = [-0.125, -1.5, -3.25, -0.75, -1.25]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("\n", "\r\n"),
        ("\t", "  "),
        ("ngram 1=4", "ngram  1=    4"),
        ("\n\n", "\n"),
        ("\\data\\", "\ufeff\\data\\"),
        ("\\data\\", "\nMade by some toolkit\n\n\\data\\"),
        ("\\end\\\n", "\\end\\"),
        ("<unk>", "<UNK>"),
        ("-99", "-inf"),
        ("-0.125", "-1.25E-1"),
        ("a a\n", "a a\t0\n"),
    ],
)
def test_other_spellings_give_the_same_scores(old, new, write):
    assert word_scores(load_lm(write("lm", ARPA.replace(old, new))), SENTENCE) == SCORES


def test_compression_is_known_by_content(write):
    assert word_scores(load_lm(write("lm", gzip.compress(ARPA.encode()))), SENTENCE) == SCORES


def test_an_unlisted_unknown_word_costs_100_and_the_backoff(write, caplog):
    path = write("lm", ARPA.replace("-3\t<unk>\n", "").replace("1=4", "1=3"))
    assert word_scores(load_lm(path), ["zork"]) == [-100.5, -1]
    assert word_scores(load_lm(path, unknown_floor=True), ["zork"]) == [-100, -1]
    assert caplog.text.count("does not list <unk>") == 1


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("ngram 1=4\nngram 2=2\n", "", 3, "no counts"),
        ("1=4", "1=four", 2, "expected 'ngram 1=COUNT'"),
        ("1=4", "1=-4", 2, "expected 'ngram 1=COUNT'"),
        ("2=2", "3=2", 3, "expected 'ngram 2=COUNT'"),
        ("1=4", "1=5", 11, "promises 5 1-grams, but the section that ends here has 4"),
        ("2=2", "2=99999999999999", 15, "promises 99999999999999 2-grams"),
        ("\\2-grams:", "\\3-grams:", 11, "expected \\2-grams:"),
        ("ngram 2=2\n", "ngram 2=2\nngram 3=1\n", 16, "expected \\3-grams:"),
        ("\t</s>", "\tb", 11, "lack </s>"),
        ("\t<s>\t", "\tb\t", 11, "lack <s>"),
        ("-0.75", "-0,75", 9, "log probability '-0,75' is not a finite number"),
        ("-0.75", "nan", 9, "'nan' is not a finite number"),
        ("-0.75", "0.75", 9, "'0.75' is positive"),
        ("-0.75", "0.001", 9, "'0.001' is positive"),
        ("-0.25", "1e99", 9, "backoff '1e99' is not a finite number"),
        ("a a\n", "a\n", 13, "3 or 4 fields, not 2"),
        ("a a\n", "a a a\n", 13, "check that the line has 2 word"),
        ("a a\n", "a a\t-1\n", 13, "highest order has a backoff"),
        ("a a\n", "a b\n", 13, "'b' is not among the 1-grams"),
        ("a a\n", "<s> a\n", 13, "listed twice"),
        ("\t</s>", "\ta", 9, "listed twice"),
        ("\t</s>", "\t<UNK>", 8, "listed twice"),
        ("\\end\\\n", "", 14, "stops before \\end\\"),
        ("\\end\\\n", "\\end\\\n\\data\\\n", 16, "text after \\end\\"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, line, cause, write):
    path = write("lm", ARPA.replace(old, new))
    with pytest.raises(InputError) as raised:
        load_lm(path)
    assert str(raised.value).startswith(f"{path}:{line}: ")
    assert cause in str(raised.value)


@pytest.mark.parametrize("content", ["", "a b\n"])
def test_plain_text_is_not_a_model(content, write):
    with pytest.raises(InputError, match="lm: not a language model"):
        load_lm(write("lm", content))


def test_a_log_probability_rounded_above_0_is_0(write):
    assert word_scores(load_lm(write("lm", ARPA.replace("-0.125", "4.6e-08"))), ["a"])[0] == 0


@pytest.mark.parametrize("header", ["iARPA\n", "\niARPA\r\n", "qARPA 2 256 256\n"])
@pytest.mark.parametrize("reader", ["chiasm", "kenlm", "pack"])
@pytest.mark.parametrize("stored", [bytes, gzip.compress])
def test_irstlms_own_formats_are_refused(header, reader, stored, write, tmp_path):
    if reader == "kenlm":
        pytest.importorskip("kenlm")
    path = write("lm", stored(f"{header}\n{ARPA}".encode()))
    with pytest.raises(InputError, match=rf"IRSTLM's {header.split()[0]}.*compile-lm --text=yes"):
        chiasm.pack(path, tmp_path / "packed") if reader == "pack" else load_lm(path, reader)
