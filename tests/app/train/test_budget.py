"""`train --memory`: the same model from blocks on disk, or else a quick and clean refusal."""

import errno
import os
import re
import shutil
import tempfile
import tracemalloc
from contextlib import nullcontext
from random import Random
from unittest.mock import patch

import pytest

import chiasm
from chiasm.base import spilling
from chiasm.grammar.extract import index

from support.tiny import as_if_large, example_lines, small_networks, write_sides

SMALL_BLOCKS = {"BLOCK": 200, "_LARGEST_IN_MEMORY": 0}


@pytest.fixture
def texts(tmp_path):
    sides = [[*example_lines(side)[:120], "%s : 5", ""] for side in ("fr", "en")]
    return write_sides(tmp_path, *sides)


@pytest.fixture
def spills(tmp_path, monkeypatch):
    (folder := tmp_path / "spills").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.parametrize("size", [nullcontext, as_if_large])
@pytest.mark.parametrize("options", [{}, {"preset": "best"}, {"unit": "source-char"}])
def test_a_budget_changes_no_byte_of_the_model(options, size, texts, spills, tmp_path):
    def files(name, **more):
        with size(), small_networks(), patch.multiple(spilling, **SMALL_BLOCKS):
            model = chiasm.train(*texts, tmp_path / name, tune=False, **options, **more)
        return chiasm.info(model.path)["files"]

    with patch.object(os, "fsync", side_effect=os.fsync) as syncs:
        whole, unspilled = files("whole", threads=1), syncs.call_count
        assert files("spilled", memory=1 << 30, threads=2) == whole
    assert syncs.call_count > 3 * unspilled
    assert not [*spills.iterdir()]


def test_the_size_of_a_block_changes_no_translation(texts, tmp_path):
    def translations(name):
        with small_networks():
            model = chiasm.train(*texts, tmp_path / name, tune=False)
        return [model.translate(line) for line in example_lines("fr")[200:220]]

    whole = translations("whole")
    with patch.multiple(spilling, **SMALL_BLOCKS):
        assert translations("blocks") == whole


def test_under_a_budget_memory_does_not_grow_with_the_words(tmp_path):
    def peak(copies):
        rng = Random(0)
        lines = [" ".join(rng.choices("abcdefgh", k=50)) for _ in range(200)] * copies
        texts = write_sides(tmp_path, lines, lines)
        (links := tmp_path / "links").write_text("0-0 1-1 2-2 9-8\n" * len(lines))
        options = {"tokenized": True, "preset": "fast", "tune": False, "alignments": links}
        tracemalloc.start()
        with as_if_large():
            chiasm.train(*texts, tmp_path / f"{copies}", memory=1 << 30, threads=1, **options)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    with (
        patch.multiple(spilling, BLOCK=10_000, _LARGEST_IN_MEMORY=50_000),
        patch("chiasm.lm.kneser_ney._LARGEST_PART", 10_000),
        patch("chiasm._train.inputs._SAMPLE_LINES", 200),
        patch("chiasm.text.encoded._BATCH_LINES", 200),
        patch("chiasm.learn.transliteration._MOST_WORDS", 10_000),
        patch("chiasm.learn.inflection._MOST_WORDS", 10_000),
        patch("chiasm.corpus.align.triggers._MOST_MEETINGS", 500_000),
        patch("chiasm._train.building._PRUNED_CLASSES", (5, 10_000)),
    ):
        peak(1)  # It imports what the others need.
        more_words = 50 * 200 * (40 - 10)
        assert peak(40) - peak(10) < 2 * more_words  # The two sides alone have 8 bytes a word.


@pytest.mark.parametrize(
    ("memory", "message"),
    [
        ("1M", "smallest corpus needs about 301 MB, and --memory allows 1. Give --memory 301M or"),
        ("301M", "words needs about 302 MB"),
        ("1", "Give a number and a unit"),
    ],
)
def test_a_small_budget_is_refused_before_aligning(memory, message, texts, run, tmp_path):
    result = run("train", *texts, "-o", tmp_path / "m", "--memory", memory, status=2)
    assert message in result.stderr and "Aligning" not in result.stderr
    assert not any(path.is_file() for path in tmp_path.glob("m/**/*"))


def test_a_file_of_pairs_must_fit_whole(run, write, tmp_path):
    pairs = write("pairs.tsv", "un chat\ta cat\n" * 20_000)
    result = run("train", pairs, "-o", tmp_path / "m", "--memory", "301M", status=2)
    assert "pairs.tsv whole, as pairs, needs about 302 MB" in result.stderr


def test_a_disk_without_room_is_refused_before_aligning(texts, spills, run, tmp_path):
    with patch.object(
        shutil, "disk_usage", return_value=shutil.disk_usage(spills)._replace(free=9)
    ):
        result = run("train", *texts, "-o", tmp_path / "m", "--memory", "1G", status=2)
    assert "spills (TMPDIR) has 0 MB free" in result.stderr and "Aligning" not in result.stderr


@pytest.mark.parametrize("room", [0, 10, 100])
def test_a_disk_that_fills_leaves_no_file(room, texts, spills, run, tmp_path):
    opener = tempfile.TemporaryFile

    def opened():
        if files.call_count > room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return opener()

    with (
        patch.multiple(spilling, **SMALL_BLOCKS),
        patch.object(tempfile, "TemporaryFile", side_effect=opened) as files,
    ):
        result = run("train", *texts, "-o", tmp_path / "m", "--memory", "1G", status=2)
    assert "spills (TMPDIR): cannot be written: No space left" in result.stderr
    assert not any(path.is_file() for path in [*tmp_path.glob("m/**/*"), *spills.iterdir()])


def test_a_budget_in_python_is_any_number_of_bytes(texts, tmp_path):
    assert chiasm.train(*texts, tmp_path / "m", tune=False, memory=1e9).translate("je").text
    chiasm.estimate_lm(texts[1], tmp_path / "lm.arpa", memory=1e8, threads=1)
    for memory in "1G", float("nan"):
        with pytest.raises(chiasm.InputError, match="Give a number of bytes"):
            chiasm.train(*texts, tmp_path / "m", memory=memory)


def test_the_budget_that_a_refusal_names_is_enough_for_an_unpruned_model(run, tmp_path):
    rng = Random(0)
    lines = [" ".join(f"w{rng.randrange(20)}" for _ in range(20)) for _ in range(3000)]
    (links := tmp_path / "links").write_text("0-0\n" * len(lines))
    train = "train", *write_sides(tmp_path, lines, lines), "-o", tmp_path / "m", "--tokenized"
    options = "--alignments", links, "--no-tune", "--preset", "fast", "--memory"
    with patch("chiasm._train.presets._SMALL_WORDS", 0):
        refusal = run(*train, *options, "301M", status=2).stderr
        assert "Building" not in refusal
        run(*train, *options, re.search(r"Give --memory (\w+)", refusal)[1])


def test_without_a_budget_a_run_resumes_after_a_full_tmpdir(texts, spills, run, tmp_path):
    train = "train", *texts, "-o", tmp_path / "m", "--no-tune"
    with patch.object(tempfile, "TemporaryFile", side_effect=OSError(errno.ENOSPC, "Full")):
        assert "(TMPDIR): cannot be written" in run(*train, status=2).stderr
    assert "Resuming with the links" in run(*train).stderr


@pytest.mark.parametrize("option", ["--induce", "--neural"])
def test_a_step_that_cannot_spill_must_fit(option, texts, run, tmp_path):
    if option == "--neural":
        pytest.importorskip("torch")
    plain = "train", *texts, "--no-tune", "--memory", "301M", "--preset", "fast"
    with patch("chiasm._train.budget._INDUCED_WORD_BYTES", 10_000):
        run(*plain, "-o", tmp_path / "plain")
        assert "Give --memory" in run(*plain, option, "-o", tmp_path / "m", status=2).stderr


def test_several_corpora_need_more_and_divide_the_cache(texts, run, tmp_path):
    (other := tmp_path / "other").mkdir()
    more = "--corpus-files", *write_sides(other, *(example_lines(s)[200:300] for s in ("fr", "en")))
    train = "train", *texts, "--dev", *texts, "-o", tmp_path / "m", "--memory"

    def needed(*options):
        return int(re.search(r"--memory (\d+)M", run(*train, "301M", *options, status=2).stderr)[1])

    assert needed(*more) >= needed() + 40
    with patch.object(index, "CorpusIndex", wraps=index.CorpusIndex) as made:
        run(*train, "800M", *more)
    assert {call.args[6] for call in made.call_args_list[:2]} == {50 << 20}


def test_a_transformer_is_counted_before_the_text_is_read(texts, run, tmp_path):
    train = "train", *texts, "--neural", "-o", tmp_path / "m", "--memory", "900M"
    assert "smallest corpus needs about 1,001 MB" in run(*train, status=2).stderr
