"""Tokenisation, detokenisation and word alignment without a model."""

from collections.abc import Iterable, Iterator, Sequence

from chiasm._model.aligning import texts_of
from chiasm.base.errors import require_list
from chiasm.corpus.align import aligner
from chiasm.corpus.links import Link
from chiasm.text.languages import language_code
from chiasm.text.moses import detokenizer
from chiasm.text.moses.tokenizer import Tokenizer
from chiasm.text.sentence import Sentence


def tokenize(lines: Iterable[str], lang: str | None = None) -> Iterator[str]:
    """Each line as tokens with spaces between them."""
    require_list("lines", lines)
    tokens = Tokenizer.for_language(language_code(lang) if lang else None)
    return (" ".join(tokens(line)) for line in lines)


def detokenize(lines: Iterable[str], lang: str | None = None) -> Iterator[str]:
    """Each line of tokens as running text. Moses's escapes are read too."""
    require_list("lines", lines)
    language = language_code(lang) if lang else None
    sentences = (detokenizer.without_moses_escapes(line).split() for line in lines)
    return (Sentence.of(s, detokenizer.spaces_between(s, language)).text for s in sentences)


def align(
    sources: Sequence[str],
    targets: Sequence[str],
    *,
    heuristic: str = aligner.DEFAULT_HEURISTIC,
    threads: int | None = None,
) -> list[list[Link]]:
    """The word links of tokenised pairs, learned from them alone."""
    links = aligner.align(*texts_of(sources, targets), heuristic=heuristic, threads=threads)
    return list(links.sentences())
