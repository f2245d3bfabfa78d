"""A long run of one sign takes linear time."""

import time

import pytest

from chiasm.formats.documents.document import Source, read_document
from chiasm.text.accelerators import Accelerators
from chiasm.text.conventions import Conventions
from chiasm.text.directives import fault_in
from chiasm.text.markup import Marked, parse_markup
from chiasm.text.placeholders import has_placeholder

CUE = "WEBVTT\n\n00:01.000 --> 00:02.000\n"


def read(format, text):
    return read_document(Source("a", content=text.encode()), format)


USES = {
    "[a=": has_placeholder,
    "%a ": lambda run: Conventions.learn([(run[:20_000], "b")]),
    ":": lambda run: Accelerators().added(Marked(f"{run}a"), parse_markup("&A"), []),
    "a": lambda run: fault_in(f"{{{run}}}", ["a"], ["json"], omits=False),
    "|": lambda run: read("usfm", f"\\v 1 a{run}"),
    " ": lambda run: read("vtt", f"{CUE}a{run}b"),
}


@pytest.mark.parametrize("sign", USES)
def test_a_long_run_is_read_quickly(sign):
    start = time.process_time()
    USES[sign](sign * 50_000)
    assert time.process_time() - start < 5


@pytest.mark.parametrize("gap", ["", "\n\n"])
def test_unclosed_elements_are_read_quickly(gap):
    start = time.process_time()
    read("markdown", f"<div translate=no>{gap}" * 8000)
    assert time.process_time() - start < 5
