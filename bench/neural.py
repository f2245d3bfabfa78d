"""The figures of docs/neural.md: the grammar with a Transformer, against each of them alone."""

import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import catalogues
import systems
from measure import Argument, Bench, report
from sacrebleu import corpus_chrf
from sacremoses import MosesPunctNormalizer, MosesTokenizer

import chiasm
from chiasm._model.components import Transformer
from chiasm.base.files import read_lines
from chiasm.base.work import map_in_order
from chiasm.learn.neural.transformer.advice import Advice
from chiasm.learn.neural.transformer.features import BACKWARD, FORWARD, LENGTH

T5 = "google-t5/t5-small"
PEERS_BATCH = 24


def from_random(bench: Bench, preset: str) -> None:
    _multi30k(bench, "neural", "tok", "--tokenized", "--neural-minutes", 15)


def multi30k(bench: Bench, preset: str) -> None:
    for minutes in 20, 0:
        _multi30k(bench, f"t5-{minutes}", "raw", "--pretrained", T5, "--neural-minutes", minutes)
    command = sys.executable, __file__, bench.shared / "data/multi30k/raw/test.en"
    report("transformers, beam 4, one thread", subprocess.check_output(command, text=True).strip())


def _multi30k(bench: Bench, name: str, kind: str, *options: Argument) -> None:
    data, folder = bench.shared / "data/multi30k", bench.work / name
    files = [data / kind / f"{part}.{side}" for part in ("train", "dev") for side in ("en", "de")]
    cost = systems.train(bench, folder, *files[:2], "--dev", *files[2:], *options)
    report(f"{name}: train", cost.wall)
    cost, _ = systems.translate(bench, folder, test := data / kind / "test.en")
    sources, model = [*read_lines(test)], chiasm.load(folder)
    report(f"{name}: one thread", f"{len(sources) / cost.wall_seconds:.1f} a second; {cost.cpu}")
    found = list(model.translate_all(sources))
    marked = sum(len(own.derivation._words_from("network")) for own in found if own.derivation)
    report(f"{name}: marked words", f"{marked / sum(len(own.target_words) for own in found):.1%}")
    references = [[*read_lines(data / "tok/test.de")]]
    for system, texts in ({"both": [own.text for own in found]} | alone(model, sources)).items():
        own = texts if kind == "tok" else as_tokenised(texts)
        scores = chiasm.evaluate(own, references, tokenize="none")
        report(f"{name}: {system}", f"BLEU {scores.bleu:.2f}, chrF {scores.chrf:.2f}")


def as_tokenised(texts: Sequence[str]) -> list[str]:
    normalise, tokenise = MosesPunctNormalizer("de").normalize, MosesTokenizer("de").tokenize
    return [tokenise(normalise(text.lower()), return_str=True) for text in texts]


def strings(bench: Bench, preset: str) -> None:
    for language, minutes in ("de", 10), ("de", 0), ("pl", 10):
        data, name = bench.shared / "data/catalogues" / language, f"{language}-{minutes}"
        options = "--pretrained", T5, "--neural-minutes", minutes
        cost = systems.train(bench, bench.work / name, data / "memory", *options)
        report(f"{name}: train", cost.wall)
        _catalogues(bench, chiasm.load(bench.work / name), data / "new")


def _catalogues(bench: Bench, model: chiasm.Model, folder: Path) -> None:
    name, new = model.path.name, catalogues.scored(bench, model, folder)
    plain = {p.source: p.target for p in new if not catalogues.CODE.search(p.source)}
    plain = {f: e for f, e in plain.items() if "\n" not in f and "%" not in f}
    both = [own.text for own in model.translate_all([*plain])]
    for system, texts in ({"both": both} | alone(model, [*plain])).items():
        score = corpus_chrf(texts, [[*plain.values()]]).score
        report(f"{name}: {len(plain):,} plain strings, {system}", f"chrF {score:.2f}")

    def rest(model: chiasm.Model) -> float:
        found = model.translate_all([pair.source for pair in new[1::2]])
        return corpus_chrf([t.text for t in found], [[pair.target for pair in new[1::2]]]).score

    before, added = rest(model), ([p.source for p in new[::2]], [p.target for p in new[::2]])
    report(f"{name}: update", f"chrF {before:.2f} to {rest(model.update(*added)):.2f}")


def alone(model: chiasm.Model, sources: Sequence[str]) -> dict[str, list[str]]:
    """The networks choose by the mean log probability of a piece, as `transformers` does."""
    networks, pipeline = Transformer.load(model._folder).value, model._pipeline
    grammar = replace(pipeline, search=pipeline.search.with_rescorers({Transformer.role: None}))
    scored = partial(networks.scored, advice=Advice([], [], set(), []), targets=[])

    def unadvised(source: str) -> str:
        text = source if networks.is_pretrained else " ".join(pipeline.parts(source))
        found = scored(text, weights=networks.starting_weights())
        means = {own: (v[FORWARD] + v.get(BACKWARD, 0)) / v[LENGTH] for own, v in found.items()}
        return networks.target.text(max(means, key=means.get, default=()))

    return {
        "the grammar": [own.text for own in chiasm.Translator(grammar).translate_all(sources)],
        "the network": list(map_in_order(unadvised, sources, 2)),
    }


def peers_speed(lines: Sequence[str]) -> float:
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer, model = AutoTokenizer.from_pretrained(T5), AutoModelForSeq2SeqLM.from_pretrained(T5)
    start = time.monotonic()
    for at in range(0, len(lines), PEERS_BATCH):
        texts = [f"translate English to German: {line}" for line in lines[at : at + PEERS_BATCH]]
        batch = tokenizer(texts, return_tensors="pt", padding=True)
        model.generate(**batch, num_beams=4, max_new_tokens=100)
    return len(lines) / (time.monotonic() - start)


if __name__ == "__main__":
    print(f"{peers_speed([*read_lines(sys.argv[1])][: 10 * PEERS_BATCH]):.1f} a second")
