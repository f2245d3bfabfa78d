import os
import shutil
from importlib.util import find_spec

import pytest
from click.testing import CliRunner

import chiasm
from chiasm._cli import main

from support.paths import EXAMPLES, ROOT, STORED

SHARED = ROOT.parent / "shared"


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=4, help="times to kill each command that writes")


# These import packages that the emulated platforms go without.
_NEEDS = {"view/test_inspector.py": "playwright", "docs/test_notebook.py": "nbclient"}
collect_ignore = [file for file, package in _NEEDS.items() if not find_spec(package)]


def pytest_runtest_setup(item):
    if os.name != "posix" and item.get_closest_marker("posix"):
        pytest.skip("needs POSIX")


@pytest.fixture(scope="session")
def shared():
    """The corpora and the peers' answers, which lie beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the corpora and the peers' answers in ../shared")
    return SHARED


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """An untuned model of the example corpus."""
    files = EXAMPLES / "train.fr", EXAMPLES / "train.en", tmp_path_factory.mktemp("model")
    return chiasm.train(*files, tune=False, threads=1)


@pytest.fixture
def kenlm_binary():
    """A model-written bigram model of the words a and b. It lacks </s>, as `-s` allows."""
    pytest.importorskip("kenlm")
    return STORED / "bigrams.klm"


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a new file, exactly as given, and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def run():
    """Runs the command line, checks its exit status, and returns click's result."""

    def run(*arguments, input=None, status=0):
        result = CliRunner().invoke(
            main, [str(a) for a in arguments], input, catch_exceptions=False
        )
        assert result.exit_code == status, result.stderr
        return result

    return run


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, since Playwright holds this thread's event loop while it runs."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A tab of Playwright's. A console error or an uncaught exception in it fails the test."""
    page, errors = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    page.close()
    assert not errors


@pytest.fixture(scope="session")
def t5():
    name, transformers = "google-t5/t5-small", pytest.importorskip("transformers")
    try:
        transformers.AutoConfig.from_pretrained(name)
    except OSError:
        pytest.skip(f"needs to download {name}")
    return name
