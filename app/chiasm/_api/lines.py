"""What the command line and the server ask of a translator, beyond its public methods."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from chiasm._api.translator import Translator
from chiasm._translate.line import Line
from chiasm._translate.translation import Translation
from chiasm.base.work import Workers, map_in_order


def assessed(
    translator: Translator, line: Line, k: int = 1, unique: bool = False, assesses: bool = True
) -> tuple[list[Translation], list[str]]:
    return line.assessed(translator._pipeline, k, unique, assesses)


def is_configured(translator: Translator) -> bool:
    return translator._peer is not None


def peer_output(
    translator: Translator, lines: Iterable[Line], workers: Workers, k: int | None, unique: bool
) -> Iterator[str]:
    """What a configuration's own decoder would print, or with `k` its n-best lists."""
    peer = translator._peer
    assert peer
    if k is None:
        return peer.output(translator._pipeline, lines, workers)
    listed = partial(peer.nbest_lines, translator._pipeline, k=k, unique=unique)
    return chain.from_iterable(map_in_order(listed, lines, workers))


def named_files(translator: Translator) -> Sequence[Path]:
    """The files that a configuration or its input has named, which no output may replace."""
    return translator._peer.files if translator._peer else ()


def translated_text(translator: Translator, text: str) -> tuple[str, list[str]] | None:
    """The translation and its warnings, or None if the grammar has no derivation."""
    pipeline = translator._pipeline
    warned = map(pipeline.assessor.warned, pipeline.nbest(text, 1))
    return next(((found.text, [*found.warnings]) for found in warned), None)


def translated_html(translator: Translator, text: str) -> tuple[str, list[str]]:
    from chiasm._translate.documents import translate_unit
    from chiasm.formats.documents import document, html, template

    page = template.Template(document.Source("q"), text)
    read = page.document(html.with_slots(page, page.text))
    results = [translate_unit(translator._pipeline, "q", unit) for unit in read.units]
    written = read.write([own.target for own in results]).decode()
    return written, [warning for own in results for warning in own.warnings]


def known_share(translator: Translator, text: str) -> float:
    """The share of the text's words that have a rule."""
    words = [word for word in translator.tokenize(text, parts=True) if word.isalpha()]
    return sum(translator._pipeline.system.covers([word]) for word in words) / max(len(words), 1)
