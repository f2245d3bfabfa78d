"""The evaluation report, of given translations or of a translator's."""

from collections.abc import Sequence
from dataclasses import replace

from chiasm._api.translator import Translator
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.eval.breakdown import unknown_words
from chiasm.eval.checks import check_shape
from chiasm.eval.references import References
from chiasm.eval.significance import Bootstrap
from chiasm.view.report import ScoredTexts, report_page


def report(
    lines: Sequence[str],
    references: References,
    *,
    translator: Translator | None = None,
    sources: Sequence[str] | None = None,
    baseline: Sequence[str] | None = None,
    tokenize: str | None = None,
    lowercase: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> str:
    """A self-contained HTML page. `lines` are translations, or with `translator` its sources.

    The other arguments are those of `evaluate` and `compare`.
    """
    if translator and sources is not None:
        raise InputError("With a translator the first argument is the sources, so omit `sources`.")
    for given in (lines, sources, baseline):
        if given is not None:
            check_shape(given, references)
    texts = ScoredTexts(lines, references, baseline, sources)
    texts.warn_of_drift(are_sources=translator is not None)
    if translator:
        texts = translated(texts, translator, [*translator.translate_all(lines, threads=threads)])
    return report_page(texts, Bootstrap(texts.systems, references, tokenize, lowercase, seed))


def translated(
    texts: ScoredTexts, translator: Translator, translations: Sequence[Translation]
) -> ScoredTexts:
    """Moves the sources out of `hypotheses`, and adds the translations and their trees."""
    sources, pipeline = texts.hypotheses, translator._pipeline

    def knows(token: str) -> bool:
        parts = pipeline.parts_of(pipeline.source.unit(token))
        return all(pipeline.system.covers([part]) for part in parts)

    return replace(
        texts,
        sources=sources,
        hypotheses=[translation.text for translation in translations],
        derivations=[translation.derivation for translation in translations],
        unknown=unknown_words(map(pipeline.source.words, sources), knows),
    )
