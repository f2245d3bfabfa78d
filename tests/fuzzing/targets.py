"""Each kind of file: sound ones to start from, and what a user does with one."""

import json
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import chiasm
from chiasm import Forest, InputError, Lattice, Translator
from chiasm.base.disk import checksum
from chiasm.base.files import read_lines
from chiasm.corpus.links import Links
from chiasm.corpus.parallel import read_parallel
from chiasm.corpus.parses import constituents
from chiasm.formats.documents.document import Source, read_document
from chiasm.formats.documents.document import Target as Translated
from chiasm.grammar.extract.labels import syntactic_labels
from chiasm.lm.models import load_lm, word_scores
from chiasm.text.encoded import Text

from support.paths import STORED
from support.sample_configs import CONFIGS, FILES
from support.sample_documents import SAMPLES, WORD_BODY, docx
from support.sample_keys import KEYED
from support.tiny import as_if_large, example_lines, tiny_model

SYNTAXES = ["cdec", "joshua", "moses"]
SENTENCE = "le chat noir dort zz"
MORE_RULES = """\
[X] ||| le [X,1] [X,2] [V,3] ||| the [2] [1] [3] ||| -0.5 0.25 Rank=3 ||| 0-0
[V] ||| dort ||| is asleep ||| -1 ||| 0-0 0-1
[X] ||| [V,1] ||| [V,1] ||| -3
[V] ||| [X,1] ||| [X,1] ||| -4
[X] ||| le ||| ||| -2
[X] ||| noir ||| black \\[X] ||| LogProb=-1
"""
ARPA = """\
\\data\\\nngram 1=6\nngram 2=4\nngram 3=2\n
\\1-grams:\n-99\t<s>\t-0.5\n-1\t</s>\n-3\t<unk>\n-0.5\tcat\t-0.1\n-0.7\tblack\t-0.2\n-1\tthe\t-0.3\n
\\2-grams:\n-0.1\tblack cat\t-0.1\n-0.2\t<s> the\t-0.2\n-0.3\tthe black\t-0.1\n-0.4\tcat </s>\n
\\3-grams:\n-0.1\t<s> the black\n-0.05\tthe black cat\n\n\\end\\\n"""
WEIGHTS = "# Tuned\nPhraseModel_0 1\nLanguageModel=0.5\nGlue\t-1e-1\nPassThrough: -9 # low\n"
LINKS = "0-0 1-2 1-1\n0-0\n\n"
TREES = [
    "( (S (NP-SBJ (A x) (, y))\n  (VP (-NONE- *) (B z))) )\n(ROOT (A x))\n",
    "# text\n1-2\txy\t_\t_\t_\t_\t_\n1\tx\t_\tA\t_\t_\t2\n2\ty\t_\tB\t_\t_\t0\n"
    "3\tz\t_\t_\tC\t_\t2\n\n1\tx\t_\tA\t_\t_\t0\n",
]
LATTICES = [
    "((('le',-0.1,1),('l\\'',-2.3,2),),(('chat',0,1),('*EPS*',-1,1),),(('noir',0,0.5,1),),)",
    "((('chat',{'a':1,'b':-2},1),),((\"noir\",0,1),('*EPS*',0,1)))",
]
GLOSSARIES = [
    "source\ttarget\nchat noir\tblack cat\nZZ\t\nle\tThe\n",
    'fr,en,note\r\n"chat","cat, ""tom""",x\r\ndort;sleeps\r\n',
]
PAIRS = {
    "po": [SAMPLES["a.po"][1].decode()],
    "xlf": [SAMPLES[name][1].decode() for name in ("a.xlf", "a.xliff")],
    "tsv": ['fr\ten\nle chat\tthe cat\n\n"a, ""b"""\t"c;"\n', "le chat ||| the cat\r\na |||\n"],
    "csv": ['sep=;\nsource;target\n"le\nchat";the cat\n', 'a,"b, ""c"""\r\n,\r\nd,e'],
    "tmx": [
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE tmx [<!ENTITY c "cat">]>\n'
        '<tmx version="1.4"><header srclang="fr-CA"/><body>\n<tu><tuv xml:lang="fr-CA">'
        '<seg>le <ph>x</ph><hi>chat</hi></seg></tuv>\n<tuv lang="EN"><seg>the &c; &#233;</seg>'
        "</tuv></tu>\n</body></tmx>"
    ],
}
LINES = [
    f'<seg id="7"> {SENTENCE} </seg>',
    "le chat ||| the cat",
    LATTICES[0],
    "le <x a='b'>chat</x>",
]
MARKED_UP = [
    '- Je vois le <b>chat <a href="x&amp;y">noir</a></b>.<br>Il <x/>dort<!-- z --> &eacute;&#233;!',
    "Ou&vrir {0:.2f} %1$d %(n)s {{ a }} ${B} {% if x %} `a b` --c /d/e.f\\n_Il a 1 000,5 « os ».",
    "1. M. Li\tvoit (l’ami) <Enter> <code>a<b</code>?  <li>https://example.org/a?b=1 A@b.org</li>",
    "elle voit ▁l’ ami {{▁a▁}} ￭? <1>LE</1> chat\u200bnoir。",
]
MORE_SETTINGS = {
    "cdec": "cubepruning_pop_limit=20\nscfg_max_span_limit=5\nk_best=3\nunique_k_best=true\n",
    "joshua": "pop-limit = 20\ntop-n = 3\nmark-oovs = true\noutput-format = %i %s %f %c %t %a\n",
    "moses": "[cube-pruning-pop-limit]\n20\n[non-terminals]\nX\n[inputtype]\n0\n",
}


@dataclass(frozen=True)
class Target:
    """`use` reads `path`, which will hold a damaged copy of one of the seeds."""

    seeds: list[bytes]
    path: Path
    use: Callable[[], object]


def all_targets(folder):
    """Writes the sound files into the folder. A target's name starts with its kind."""
    targets = _system_targets(folder)
    targets |= {f"pairs-{name}": _pairs_target(folder / f"pairs.{name}") for name in PAIRS}
    targets |= _document_targets(folder)
    targets["checkpoint"] = _checkpoint_target(folder)
    # So small that one sentence reads a good part of each file.
    model = tiny_model(folder, pairs=6)
    targets["markup"] = _markup_target(model, folder / "marked-up")
    manifest = json.loads((model.path / "manifest.json").read_bytes())
    for role in ["manifest.json", *manifest["files"]]:
        targets[f"model-{role}"] = _model_target(model.path, role)
    earlier = shutil.copytree(STORED / "v2/catalogue", folder / "v2/model")
    for role in "memory", "removed.json", "update0_pairs":
        targets[f"model-earlier-{role}"] = _model_target(earlier, role)
    (folder / "labelled").mkdir()
    labelled = tiny_model(folder / "labelled", 6, preset="fast", labels=3)
    targets["model-labelled"] = _model_target(labelled.path, "index")
    (folder / "large").mkdir()
    with as_if_large():
        targets["model-compact"] = _model_target(
            tiny_model(folder / "large", 6, preset="fast").path, "index"
        )
    return {name: replace(t, use=partial(_unchecked, t.use)) for name, t in targets.items()}


def _unchecked(use):
    """As if every file were large, since a checksum would keep all damage from the parsers."""
    with (
        patch("chiasm.base.arrays.SMALL_BYTES", 0),
        patch("chiasm._model.folder.SMALL_BYTES", 0),
    ):
        use()


def _system_targets(folder):
    path, out = folder / "input", folder / "output"
    grammar, lm, weights = folder / "grammar", folder / "lm.arpa", folder / "tuned"
    texts = {**FILES, grammar: FILES["g.cdec"] + MORE_RULES, lm: ARPA, weights: WEIGHTS}
    texts |= {(links := folder / "links"): LINKS, **CONFIGS}
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")
    system = Translator.from_grammar(grammar, weights, lm)
    source, target = Text.of([["a", "b"], ["c"], []]), Text.of([["x", "y", "z"], ["x"], []])

    def written(write):
        write(out)
        return out.read_bytes()

    def use_grammar(syntax):
        for other in SYNTAXES:
            with suppress(InputError):
                chiasm.convert(path, os.devnull, to=other, grammar_format=syntax)
        with suppress(InputError):
            list(chiasm.sample(path, 2, goal="X", max_rules=20, grammar_format=syntax))
        _search(Translator.from_grammar(path, system.weights, lm, grammar_format=syntax))

    def use_lm():
        model = load_lm(path)
        with suppress(InputError):
            word_scores(model, ["the", "black", "cat", "zz", "cat"])
            model.save(folder / "output.arpa")
        _search(Translator.from_grammar(grammar, system.weights, path))

    def use_links():
        links = Links.read(path, source, target, "source")
        return list(links.lines())

    def use_lattice():
        _search(system, Lattice.from_plf(path.read_text("utf-8", "replace")))

    def use_config():
        peer = Translator.from_config(path)
        _search(peer, peer.read(f'<seg id="7"> {SENTENCE} </seg>'))

    def use_line(peer):
        _search(peer, peer.read(path.read_text("utf-8", "replace")))

    kinds = {
        "arpa": ([ARPA, FILES["lm"]], use_lm),
        "packed-lm": ([written(partial(chiasm.pack, lm))], use_lm),
        "packed-grammar": ([written(partial(chiasm.pack, grammar))], partial(use_grammar, None)),
        "plf": (LATTICES, use_lattice),
        "links": ([LINKS], use_links),
        "links-gold": (["0-0 1?2 1-1\n0-0\n\n"], lambda: chiasm.evaluate_links(links, path)),
        "trees": (TREES, lambda: syntactic_labels(target, constituents(path, target, "text"), 3)),
        "weights": ([WEIGHTS], lambda: _search(Translator.from_grammar(grammar, path, lm))),
        "glossary": (GLOSSARIES, lambda: system.with_options(glossary=path).nbest(SENTENCE, 2)),
        "forest": (
            [written(system.forest(SENTENCE, with_lm=with_lm).save) for with_lm in (False, True)],
            lambda: _use_forest(Forest.load(path)),
        ),
    }
    for name in SYNTAXES:
        rules = [FILES[f"g.{name}"], written(partial(chiasm.convert, grammar, to=name))]
        rules += [FILES["glue.moses"]] if name == "moses" else ["[S] ||| ||| a\n[S] ||| [S] zz |||"]
        kinds[f"grammar-{name}"] = rules, partial(use_grammar, name)
        kinds[f"config-{name}"] = [CONFIGS[name], CONFIGS[name] + MORE_SETTINGS[name]], use_config
        kinds[f"line-{name}"] = LINES, partial(use_line, Translator.from_config(folder / name))
    return {
        name: Target([s.encode() if isinstance(s, str) else s for s in seeds], path, use)
        for name, (seeds, use) in kinds.items()
    }


def _pairs_target(path):
    seeds = [seed.encode() for seed in PAIRS[path.suffix[1:]]]
    return Target(seeds, path, lambda: [list(side.lines) for side in read_parallel([path])])


def _markup_target(model, path):
    def use():
        # A line of 10,000 words takes as long to translate as a hang is allowed.
        for line in (line[:2000] for line in read_lines(path)):
            model.translate(line).to_json()
            model.detokenize(model.tokenize(line), side="source")
            model.detokenize(line.split())

    return Target([line.encode() for line in MARKED_UP], path, use)


def _document_targets(folder):
    path = folder / "document"

    def copy(format):
        document = read_document(Source(path, language="en"), format)
        document.write([Translated(unit.text) for unit in document.units])

    def copy_word_body():
        """Damage to the archive seldom gets past its checksums to the XML."""
        path.write_bytes(docx(path.read_bytes()))
        copy("docx")

    targets = {
        f"document-{name[2:]}": Target([content], path, partial(copy, format))
        for name, (format, content) in (SAMPLES | KEYED).items()
    }
    return targets | {"document-word": Target([WORD_BODY.encode()], path, copy_word_body)}


def _checkpoint_target(folder):
    texts = folder / "short.fr", folder / "short.en"
    for path, text in zip(texts, ["le chat\nle chat noir", "the cat\nthe black cat"], strict=True):
        path.write_text(text)
    induce = partial(chiasm.induce, *texts, folder / "induced", iterations=2, threads=1)
    stop = patch("chiasm.learn.induce.iteration.log.info", side_effect=KeyboardInterrupt)
    with stop, suppress(KeyboardInterrupt):
        induce()
    path = folder / "induced" / "checkpoint"
    return Target([path.read_bytes()], path, induce)


def _search(translator, source=SENTENCE):
    for translation in translator.nbest(source, 3, unique=True):
        translation.to_json()
    translator.parse(source, translator.translate(source).text[:40])
    translator.forest(source, with_lm=True).viterbi()


def _use_forest(forest):
    for hypothesis in forest.kbest(3) + forest.kbest(3, unique=True):
        hypothesis.derivation.links(), hypothesis.derivation.to_json()
    _ = forest.labels, forest.node_count, forest.edge_count, forest.entropy(), forest.count()
    forest.reweighted(forest.expected_features()).viterbi()
    forest.prune(0.1).sample(2)


def _model_target(sound, role):
    folder = sound.with_name(f"model-{role}")
    shutil.copytree(sound, folder)
    manifest = json.loads((folder / "manifest.json").read_bytes())
    del manifest["settings_sha256"]
    for file in manifest["files"].values():  # As in a model of an earlier release.
        file["sha256"] = checksum(folder / file["name"])
        file.pop("xxh3", None)
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=1))
    listed = manifest["files"].get(role)
    path = folder / (listed["name"] if listed else role)
    lines = example_lines("fr")[:10]

    def use():
        size = path.stat().st_size
        if listed and listed["size"] != size:  # Or most damage would stop at the check of sizes.
            listed["size"] = size
            (folder / "manifest.json").write_text(json.dumps(manifest))
        turn = sum(path.read_bytes())
        _use_model(folder, lines[turn % len(lines)], turn // len(lines))

    return Target([path.read_bytes()], path, use)


def _use_model(folder, line, turn):
    """Translates, and does one of the slower things in turn."""
    model = chiasm.load(folder)
    best = model.nbest(line, 2, unique=True)[0]
    best.to_json()

    def copied():
        shutil.rmtree(copy := folder.with_name("updated"), ignore_errors=True)
        return chiasm.load(shutil.copytree(folder, copy))

    uses = [
        lambda: best.derivation and model.trace(best.derivation),
        lambda: chiasm.info(folder),
        lambda: model.lookup(line.split()[0]),
        lambda: model.align([line], [best.text], threads=1),
        lambda: chiasm.export(model, folder.with_name("export"), only_for=[line], threads=1),
        lambda: copied().update(line, "It is new.", threads=1),
        lambda: copied().remove(example_lines("fr")[2]),
    ]
    uses[turn % len(uses)]()
