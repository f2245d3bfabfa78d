"""The case of words that the corpus has only at the start of sentences. They are model-written."""

import pytest

import chiasm

from support.tiny import example_lines, write_sides

OPENERS = {"Zorba": "Zorba", "Marc": "Mark", "Fleur": "Flora", "Parfois": "Sometimes"}
INNER = {"la marque": "the mark", "la fleur": "the flower"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    pairs = [*zip(example_lines("fr")[:300], example_lines("en")[:300], strict=True)]
    for f, e in OPENERS.items():
        pairs += [(f"{f} voit le chat.", f"{e} sees the cat."), (f"{f}.", f"{e}.")] * 3
    pairs += [(f"Elle voit {f}.", f"She sees {e}.") for f, e in INNER.items()]
    folder = tmp_path_factory.mktemp("capitals")
    texts = write_sides(folder, *zip(*pairs, strict=True))
    return chiasm.train(*texts, folder / "model", tune=False, threads=1)


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("Le chat voit Zorba.", "Zorba"),
        ("Le chat voit Marc.", "Mark"),
        ("Le chat voit Fleur.", "Flora"),
        ("Le chat voit la marque.", "mark"),
        ("Le chat voit parfois le chien.", "sometimes"),
        ("Le Chat Voit Marc.", "mark"),
        ("Je vois Marc.", "Mark"),
        ("Chat et Marc", "mark"),
    ],
)
def test_a_capital_inside_a_sentence_marks_a_name(model, line, word):
    assert word in model.translate(line).text.rstrip(".").split()[1:]
