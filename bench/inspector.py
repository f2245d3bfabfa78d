"""How long the inspector takes from Enter to the painted trees, for sentences it has not seen.

Usage: python bench/inspector.py MODEL SOURCE_TEXT [REFERENCE]
With REFERENCE it also opens the two as a test set, and times the page's longest pause meanwhile.
It needs chromium on PATH, psutil and the `test` extra.
"""

import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

import psutil
from playwright.sync_api import sync_playwright

from chiasm.base.files import read_lines

WORDS, SENTENCES = 30, 20

TIME_ONE = """(text) => new Promise((done) => {
  const start = performance.now();
  const afterPaint = () => requestAnimationFrame(() => setTimeout(() => {
    done(performance.now() - start);
  }));
  new MutationObserver(afterPaint).observe(document.getElementById("picture"), { childList: true });
  document.getElementById("source").value = text;
  document.getElementById("ask").requestSubmit();
})"""

WATCH_PAUSES = """() => {
  window.longest = 0;
  new PerformanceObserver((tasks) => {
    longest = Math.max(longest, ...tasks.getEntries().map(({ duration }) => duration));
  }).observe({ type: "longtask" });
}"""


def main(model: str, text: str, reference: str | None = None) -> None:
    """Lines that are too short are joined, and the result is cut, to give exactly 30 words."""
    sentences, words = [], []
    for line in read_lines(text):
        if len(words := words + line.split()) >= WORDS:
            sentences.append(" ".join(words[:WORDS]))
            words = []
    command = [sys.executable, "-m", "chiasm", "serve", "-m", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stderr.readline())[0]
            times = list(timed(address, sentences[:SENTENCES]))
            if reference:
                time_test_set(address, text, reference)
        finally:
            server.terminate()
    for name, column in zip(
        ("wall", "server CPU", "browser CPU"), zip(*times, strict=True), strict=True
    ):
        print(f"{name}: median {statistics.median(column):.0f} ms, worst {max(column):.0f} ms")


def timed(address: str, sentences: list[str]) -> Iterator[tuple[float, float, float]]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        page.wait_for_selector("button.primary:enabled")
        # The browser goes on starting up for a while.
        page.wait_for_timeout(5000)
        for sentence in sentences:
            server, browser = cpu_ms("serve"), cpu_ms("chromium")
            wall = page.evaluate(TIME_ONE, sentence)
            yield wall, cpu_ms("serve") - server, cpu_ms("chromium") - browser


def time_test_set(address: str, source: str, reference: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{address}#page=set")
        page.set_input_files("#set-source", source)
        page.set_input_files("#set-references", reference)
        page.evaluate(WATCH_PAUSES)
        start, server = time.monotonic(), cpu_ms("serve")
        page.get_by_role("button", name="Open", exact=True).click()
        page.wait_for_selector(".line")
        first = time.monotonic() - start
        page.wait_for_selector("#progress", state="hidden", timeout=0)
        print(
            f"{page.inner_text('#set-name')}: first lines in {first:.1f} s, all in "
            f"{time.monotonic() - start:.0f} s, server CPU {(cpu_ms('serve') - server) / 1000:.0f} "
            f"s, longest pause {page.evaluate('longest'):.0f} ms (0 if under 50)"
        )


def cpu_ms(program: str) -> float:
    children = psutil.Process().children(recursive=True)
    chosen = (child for child in children if program in (child.name(), *child.cmdline()))
    return 1000 * sum(sum(child.cpu_times()[:2]) for child in chosen)


if __name__ == "__main__":
    main(*sys.argv[1:])
