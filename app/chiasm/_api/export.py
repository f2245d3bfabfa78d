"""Exports a trained model as the text files that `--grammar` and cdec read."""

import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from chiasm._api.model import Model
from chiasm._model.corpora import Corpus, source_tokens
from chiasm._model.folder import Folder
from chiasm._model.updates import UpdateLayer, corrections_in
from chiasm._native import RuleTable
from chiasm.base.errors import InputError, log, require_list
from chiasm.base.files import StrPath
from chiasm.base.output_folder import OutputFolder
from chiasm.corpus.aligned import AlignedCorpus
from chiasm.decoder.features.weights import BUILT_IN, write_weights
from chiasm.decoder.system import Count, Grammar, System
from chiasm.grammar.extract.extraction import indexed_rules
from chiasm.grammar.extract.index import Index
from chiasm.grammar.queries import rule_at
from chiasm.grammar.rule import is_word, rule_line
from chiasm.lm.table import NgramTable
from chiasm.text.encoded import Text, spellings
from chiasm.text.splitting import Splitter

FILES = "grammar", "weights", "cdec.ini", "source", "target", "links"
# Tokenised text has neither markup nor constraints, so losing these changes nothing.
_FOR_RAW_TEXT = "TaggedConstituent", "Pinned"
_FEATURES = re.compile(r"^((?:.*? \|\|\| ){3})(.*)", re.MULTILINE)


def export(
    model: Model,
    folder: StrPath,
    *,
    only_for: Sequence[str] | None = None,
    threads: int | None = None,
) -> None:
    """Writes `grammar`, `lm.arpa`, `weights`, `cdec.ini`, and `links` with `source` and `target`.

    `only_for` keeps the rules that can apply to these sentences. A feature that the files cannot
    hold is left out, with a warning. A KenLM binary is copied as `lm.klm`, in place of `lm.arpa`.
    """
    require_list("only_for", only_for)
    if Path(folder).is_file() or Path(folder).resolve() == model.path.resolve():
        raise InputError(f"{folder}: give a folder for the files, other than the model's own.")
    system = model._pipeline.system
    table = system.lms[0].model
    lm_name = "lm.arpa" if isinstance(table, NgramTable) else "lm.klm"
    splitter = model._folder.splitter()
    out = OutputFolder(folder, [*FILES, lm_name])

    grammars = [grammar for grammar in system.grammars if not grammar.anchored]  # All but glue.
    wanted = None if only_for is None else Text.of(map(model._pipeline.parts, only_for))
    out.write_text("grammar", _rules(grammars, wanted, threads))
    features = [*BUILT_IN, *(name for grammar in grammars for name in _features(grammar))]
    features += "LanguageModel", "LanguageModel_OOV"

    # KenLM cannot list its n-grams, but the peers read its binaries.
    copy = partial(shutil.copyfile, model._folder.file("lm"))
    lm = out.write(lm_name, table.save if isinstance(table, NgramTable) else copy)
    weights = {name: weight for name, weight in system.weights.items() if name in features}
    out.write("weights", partial(write_weights, weights))
    out.write_text("cdec.ini", _cdec_settings(system, grammars[0], lm))
    _write_corpus(model._folder, out)

    if lost := sorted(
        name
        for name in system.weights.keys() - weights
        if system.weights[name] and name not in _FOR_RAW_TEXT
    ):
        log.warning(
            f"These features have no text form and are left out: {', '.join(lost)}. So "
            "translations will differ from the model's; tune the exported weights again."
        )
    command = _command(system, grammars[0], lm, out.path)
    text = "text from `chiasm tokenize -m MODEL --parts`" if splitter else "tokenised text"
    log.info(f"Wrote {folder}. For {text}, run `cdec -c cdec.ini` in it, or:\n{command}")


def _rules(grammars: Sequence[Grammar], wanted: Text | None, threads: int | None) -> Iterator[str]:
    for grammar in grammars:
        if isinstance(grammar.rules, RuleTable):
            yield from _table_rules(grammar.rules, wanted)
        elif grammar.index:
            fixed = "".join(f"{count.name}={count.per_rule:g} " for count in _constants(grammar))
            named = partial(_renamed, fixed, grammar.suffix)
            for block in indexed_rules(grammar.index, wanted, threads):
                yield _FEATURES.sub(named, block) if fixed or grammar.suffix else block


def _renamed(fixed: str, suffix: str, rule: re.Match[str]) -> str:
    return rule[1] + fixed + rule[2].replace("=", f"{suffix}=")


def _table_rules(table: RuleTable, wanted: Text | None) -> Iterator[str]:
    for rule in (rule_at(table, place) for place in range(len(table))):
        words = (str(symbol) for symbol in rule.source if is_word(symbol))
        if wanted is None or all(map(wanted.vocabulary.find, words)):
            yield f"{rule_line(rule)}\n"


def _constants(grammar: Grammar) -> list[Count]:
    """The grammar's count features that have the same value for all its rules."""
    return [count for count in grammar.counts if count == Count(count.name, count.per_rule)]


def _features(grammar: Grammar) -> list[str]:
    own = (name + grammar.suffix for name in spellings(grammar.rules.names.features))
    return [*own, *(count.name for count in _constants(grammar))]


def _cdec_settings(system: System, grammar: Grammar, lm: Path) -> Iterator[str]:
    yield "formalism=scfg\ngrammar=grammar\nweights=weights\nadd_pass_through_rules=true\n"
    yield f"scfg_max_span_limit={grammar.max_span}\ncubepruning_pop_limit={system.pop_limit}\n"
    yield "feature_function=WordPenalty\n"
    yield f"feature_function=KLanguageModel {lm.name}\n"


def _command(system: System, grammar: Grammar, lm: Path, folder: Path) -> str:
    options = {
        "--grammar": folder / "grammar",
        "--lm": lm,
        "--weights": folder / "weights",
        "--max-span": grammar.max_span,
        "--table-limit": grammar.table_limit,
        "--pop-limit": system.pop_limit,
    }
    given = [f"{part}" for option in options.items() if option[1] is not None for part in option]
    return shlex.join(["chiasm", "translate", *given])


def _write_corpus(folder: Folder, out: OutputFolder) -> None:
    """Writes the training text, the corrections and their links, with no compound split."""
    corpora = Corpus.all_in(folder)
    folder.verify(*{"parts", "index"} & {*folder.files})  # These files must fit one another.
    parts = [
        _in_tokens(corpus.index, tokens, folder.splitter()).select(
            corpus.index.is_kept[: len(tokens)]
        )
        for corpus, tokens in zip(corpora, source_tokens(folder, corpora), strict=True)
    ]
    before, layers = folder.preprocessors()[0], UpdateLayer.all_in(folder)
    for layer, current in zip(layers, corrections_in(layers), strict=True):
        sources = (entry.source for entry in sorted(layer.store, key=lambda entry: entry.line))
        words = (before.analyse(before.markup(source).text).words for source in sources)
        tokens = Text.of(words).respelled(before.unit)
        added = _in_tokens(layer.index, tokens, folder.splitter())
        parts.append(added.select(np.isin(layer.index.lines, [entry.line for entry in current])))
    for side, name in enumerate(["source", "target"]):
        sentences = (words for part in parts for words in part.sides[side].sentences())
        out.write_text(name, (f"{' '.join(words)}\n" for words in sentences))
    out.write_text("links", (f"{line}\n" for part in parts for line in part.links.lines()))


def _in_tokens(index: Index, tokens: Text, splitter: Splitter | None) -> AlignedCorpus:
    """Rejoins compounds, unless the tokens now split differently, as they may after erasure."""
    corpus, split = index.corpus(), splitter.split(tokens) if splitter else None
    if not (split and np.array_equal(split.text.lengths, corpus.source.lengths)):
        return corpus
    return AlignedCorpus(tokens, corpus.target, corpus.links.of_tokens(split))
