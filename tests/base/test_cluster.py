"""A real Dask cluster on loopback: a scheduler here, and two workers in processes of their own."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from threading import Thread

import pytest

import chiasm
from chiasm._translate.pipeline import Description
from chiasm.base.work import map_in_order, working
from chiasm.corpus.align import aligner
from chiasm.lm import kneser_ney
from chiasm.text import encoded as text

from support.paths import EXAMPLES

distributed = pytest.importorskip("distributed")

TRAIN = EXAMPLES / "train.fr", EXAMPLES / "train.en"
DEV = EXAMPLES / "dev.fr", EXAMPLES / "dev.en"
GRAMMAR = "[X] ||| a ||| x ||| F=1\n[X] ||| a ||| y ||| F=2\n[X] ||| [X,1] b ||| z [X,1] ||| F=3\n"


class Cluster:
    def __init__(self, client, folder):
        self.client, self.address, self.folder = client, client.scheduler.address, folder
        self.workers = []

    def fill(self):
        """Workers start in another directory than the tests', as they would on other machines."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        command = [sys.executable, "-m", "distributed.cli.dask_worker", self.address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        while len(self.workers) < 2:
            self.workers.append(subprocess.Popen(command, cwd=self.folder))
        self.client.wait_for_workers(2, timeout=120)


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    local = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with local, distributed.Client(local, set_as_default=False) as client:
        cluster = Cluster(client, tmp_path_factory.mktemp("workers"))
        yield cluster
        for worker in cluster.workers:
            worker.kill()
            worker.wait()


@pytest.fixture
def cluster(started):
    started.fill()
    return started


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_both_workers_take_part_and_results_keep_their_order(cluster):
    def work(number):
        time.sleep(0.01)
        return number, os.getpid()

    with working(None, cluster.address) as workers:
        numbers, processes = zip(*map_in_order(work, range(60), workers), strict=True)
    assert numbers == tuple(range(60))
    assert set(processes) == {worker.pid for worker in cluster.workers}


@pytest.mark.filterwarnings("error:Sending large graph")
def test_a_large_item_is_sent_without_a_warning(cluster):
    with working(None, cluster.address) as workers:
        assert list(map_in_order(len, [bytes(20 << 20)], workers)) == [20 << 20]


def test_training_gives_the_same_bytes_though_a_worker_is_killed(cluster, tmp_path, monkeypatch):
    # Small shards, so that each kind of work has several.
    monkeypatch.setattr(text, "_BATCH_LINES", 300)
    monkeypatch.setattr(aligner, "_BATCH_PAIRS", 100)
    monkeypatch.setattr(kneser_ney, "_LARGEST_PART", 2000)
    monkeypatch.chdir(tmp_path)
    chiasm.train(*TRAIN, "alone", dev=DEV, threads=1)

    def add_and_kill(counts, *expected, add=aligner.Counts.add):
        cluster.workers[0].kill()
        add(counts, *expected)

    monkeypatch.setattr(aligner.Counts, "add", add_and_kill)
    chiasm.train(*TRAIN, "spread", dev=DEV, scheduler=cluster.address)
    assert cluster.workers[0].wait() == -signal.SIGKILL
    assert files_of(tmp_path / "spread") == files_of(tmp_path / "alone")


def test_translations_are_the_same_though_a_worker_is_killed(cluster, model):
    lines = [*DEV[0].read_text().splitlines(), "", "le chat " * 300]
    changed = model.with_options(weights={"Glue": 1}, pop_limit=5, glossary={"chat": "moggy"})
    spread = changed.translate_all(lines, scheduler=cluster.address)
    first = next(spread)
    cluster.workers[0].kill()
    cluster.workers[0].wait()
    expected = list(changed.translate_all(lines, threads=1))
    assert [first, *spread][:-1] == expected[:-1]
    assert "moggy" in expected[-1].text


def test_commands_print_and_warn_as_on_one_machine(cluster, model, run, write, monkeypatch):
    monkeypatch.chdir(write("grammar", GRAMMAR).parent)
    write("weights", "F 1\n")
    write("cdec.ini", "formalism=scfg\ngrammar=grammar\nadd_pass_through_rules=true\n")
    write("in", "a b\n\n" + "a " * 300 + "\nq a\n")
    write("ref", "z x\n\nx\nq x\n")
    for command in (
        ["translate", "in", "--grammar", "grammar", "--weights", "weights", "--nbest", 3],
        ["translate", "in", "--config", "cdec.ini", "--weights", "weights"],
        ["translate", "in", "-m", model.path, "--format", "json", "--mbr"],
        ["tune", "in", "ref", "--grammar", "grammar", "--weights", "weights"],
    ):
        alone, spread = run(*command, "--threads", 1), run(*command, "--scheduler", cluster.address)
        assert alone.stdout and "Warning" in alone.stderr
        assert (spread.stdout, spread.stderr) == (alone.stdout, alone.stderr)


def test_tuning_opens_the_model_once_a_worker(cluster, model, tmp_path):
    sources, references = (path.read_text().splitlines() for path in DEV)
    opener = model._pipeline.description.opener

    def noted():
        with (tmp_path / "opened").open("a") as file:
            print(os.getpid(), file=file)
        return opener()

    model = model._with(replace(model._pipeline, description=Description(noted)))
    model = model.with_options(weights={"WordPenalty": -20})
    tuned = model.tune(sources, [references], scheduler=cluster.address)
    assert tuned.weights == model.tune(sources, [references], threads=1).weights != model.weights
    opened = (tmp_path / "opened").read_text().split()
    assert len(opened) == len(set(opened)) > 0


def test_a_worker_that_cannot_see_the_files_says_so(cluster, write):
    translator = chiasm.Translator.from_grammar(path := write("grammar", GRAMMAR), {"F": 1})
    path.unlink()
    with pytest.raises(
        OSError, match=r"On the worker tcp://127.0.0.1:\d+: .*grammar: cannot be read.*same paths"
    ):
        list(translator.translate_all(["a"], scheduler=cluster.address))


def test_bad_input_stops_a_run_as_on_one_machine(cluster, run, write, tmp_path):
    source, target = write("a", b"ok\ncaf\xe9\n"), write("b", "x\ny\n")
    arguments = source, target, "-o", tmp_path / "model", "--scheduler", cluster.address
    assert "a:2: byte 0xe9 is not UTF-8" in run("train", *arguments, status=2).stderr
    assert not (tmp_path / "model").exists()


def test_a_lost_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("chiasm.base.cluster._CONNECT_SECONDS", 2)
    local = distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    )
    with local, working(None, local.scheduler_address) as workers:
        with (
            pytest.raises(ConnectionError, match="scheduler was lost"),
            workers.running(abs) as start,
        ):
            assert start(-1)() == 1
            local.close()
            while workers._client.status != "closed":
                time.sleep(0.05)
            start(-2)
        with pytest.raises(ConnectionError, match="scheduler was lost"):
            list(map_in_order(abs, [-3], workers))


@pytest.fixture
def dask(tmp_path, monkeypatch):
    """Starts a scheduler or a worker in a process, and gives that with its address."""
    monkeypatch.setattr("chiasm.base.cluster_watch._PERIOD_SECONDS", 0.1)
    processes = []

    def start(role, *arguments, has_chiasm=True):
        hiding = "" if has_chiasm else "import sys; sys.modules['chiasm'] = None; "
        code = f"{hiding}from distributed.cli.dask_{role} import main; main()"
        own = {"worker": ["--no-nanny", "--nthreads", "1"], "scheduler": ["--port", "0"]}[role]
        command = [sys.executable, "-c", code, *arguments, *own, "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        processes.append(process)
        line = next(x for x in process.stderr if f"{role} at:" in x.lower())
        Thread(target=process.stderr.read, daemon=True).start()
        return process, line.split()[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@contextmanager
def on_warning(caplog, text, action):
    def act():
        while text not in caplog.text:
            time.sleep(0.05)
        action()

    Thread(target=act, daemon=True).start()
    yield
    assert caplog.text.count(text) == 1


@pytest.mark.parametrize("lacking", ["scheduler", "worker"])
def test_a_machine_without_chiasm_is_named(lacking, dask, run, write):
    _, scheduler = dask("scheduler", has_chiasm=lacking != "scheduler")
    _, address = (
        dask("worker", scheduler, has_chiasm=False) if lacking == "worker" else (0, scheduler)
    )
    options = "--grammar", write("grammar", GRAMMAR), "--scheduler", scheduler
    message = run("translate", *options, input="a\n", status=2).stderr
    assert f"cannot be imported on the {lacking} {address}: No module named" in message


@pytest.mark.parametrize("has_chiasm", [True, False])
def test_the_last_worker_dies_and_another_comes(has_chiasm, dask, caplog):
    _, scheduler = dask("scheduler")
    worker, address = dask("worker", scheduler)

    def replace():
        dask("worker", scheduler, has_chiasm=has_chiasm)

    with (
        working(None, scheduler) as workers,
        on_warning(caplog, f"The last worker, {address}, died", replace),
    ):
        worker.kill()
        if has_chiasm:
            assert list(map_in_order(abs, [-1], workers)) == [1]
        else:
            with pytest.raises(OSError, match="cannot be imported on the worker tcp"):
                list(map_in_order(abs, [-1], workers))


def test_a_frozen_machine_is_named(dask, caplog, monkeypatch):
    machines = {"scheduler": dask("scheduler")}
    machines["worker"] = dask("worker", scheduler := machines["scheduler"][1])
    with working(None, scheduler) as workers:
        monkeypatch.setattr("chiasm.base.cluster_watch._ANSWER_SECONDS", 2)
        for role, (process, address) in machines.items():
            process.send_signal(signal.SIGSTOP)
            thaw = partial(process.send_signal, signal.SIGCONT)
            with on_warning(caplog, f"the {role} {address}, which does not answer", thaw):
                assert list(map_in_order(abs, [-1], workers)) == [1]


def test_a_malformed_address_is_refused(model, run):
    result = run("translate", "-m", model.path, "--scheduler", "nonsense://", status=2)
    assert "No Dask scheduler answers at 'nonsense://'" in result.stderr


def test_dask_is_imported_only_when_asked():
    check = "import sys, chiasm; chiasm.train, chiasm.load; assert 'dask' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
