"""The page, in Chromium and Firefox, on a phone's width and a desktop's.

The `page` fixture fails a test on any uncaught exception, and on a console error that is not a
failed request's.
"""

import json
import re
import shutil
import signal
from collections import Counter
from urllib.parse import urlencode, urlsplit
from xml.etree import ElementTree

import pytest
import sacrebleu
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

import chiasm

from support.paths import EXAMPLES
from support.serving import running, serving
from support.tiny import PETS_DEV, example_lines, pets_model

HOSTILE = ["<script>alert(1)</script>", "<img/src=x>", "&amp;", '"', "\\", "%s", "{{0}}", "(", "#"]
RULES = """\
[X] ||| ne [X,1] pas ||| not [1] ||| LogProb=-0.1
[X] ||| dort ||| sleep ||| LogProb=-0.2
[X] ||| dort ||| doze ||| LogProb=-1 Rare=1
[X] ||| chapeau rouge ||| red hat ||| LogProb=-0.1 ||| 0-1 1-0
""" + "".join(f"[X] ||| mot ||| word{n} ||| LogProb=-{n}\n" for n in range(1, 26))
WEIGHTS = "LogProb 1\nRare 0\nPassThrough -10\nGlue -0.55\n"

expect.set_options(timeout=30_000)
both_widths = pytest.mark.parametrize("page", [375, 1280], indirect=True)


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    """Playwright drives an ordinary Firefox by WebDriver BiDi."""
    name = request.param
    if not (path := shutil.which(name) or shutil.which(f"{name}-esr")):
        pytest.skip(f"needs {name} on PATH")
    with sync_playwright() as playwright:
        channel = "moz-firefox" if name == "firefox" else None
        launched = getattr(playwright, name).launch(executable_path=path, channel=channel)
        yield launched
        launched.close()


@pytest.fixture
def page(browser, request):
    """Unless a test asks for `both_widths`, each browser has one."""
    width = getattr(request, "param", 375 if browser.browser_type.name == "firefox" else 1280)
    context = browser.new_context(viewport={"width": width, "height": 700}, has_touch=width < 700)
    page, errors = context.new_page(), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    context.close()
    assert not [error for error in errors if not error.startswith("Failed to load resource")]


@pytest.fixture(scope="module")
def grammar(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grammar")
    (folder / "grammar").write_text(RULES)
    (folder / "weights").write_text(WEIGHTS)
    return "--grammar", folder / "grammar", "--weights", folder / "weights"


@pytest.fixture(scope="module")
def from_grammar(grammar):
    with serving(*grammar) as address:
        yield address


@pytest.fixture(scope="module")
def pets(tmp_path_factory):
    return pets_model(tmp_path_factory.mktemp("pets"), [(" ".join(HOSTILE),) * 2])


@pytest.fixture(scope="module")
def from_pets(pets):
    with serving("-m", pets.path, "--editable") as address:
        yield address


@pytest.fixture(scope="module")
def prose(tmp_path_factory):
    files = EXAMPLES / "train.fr", EXAMPLES / "train.en", tmp_path_factory.mktemp("prose")
    return chiasm.train(*files, tune=False, exact_matches=True, threads=1)


@pytest.fixture(scope="module")
def from_prose(prose):
    with serving("-m", prose.path) as address:
        yield address


def visit(page, address, /, **state):
    fields = {name: v if isinstance(v, str) else json.dumps(v) for name, v in state.items()}
    page.goto(f"{address}#{urlencode(fields)}")
    expect(page.locator("#ask button")).to_be_enabled()


def enter(page, selector, text):
    page.fill(selector, text)
    page.press(selector, "Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def touch(locator):
    """A tap on a phone's width. Firefox gets a click, since its BiDi delivers no tap."""
    page = locator.page
    is_chromium = page.context.browser.browser_type.name == "chromium"
    locator.tap() if is_chromium and page.viewport_size["width"] < 700 else locator.click()


def numbers(locator):
    return [float(text.replace("−", "-")) for text in locator.all_text_contents()]


def assert_usable(page):
    """Axe finds nothing serious, and the page is no wider than the window."""
    expect(page.locator('[aria-busy="true"], .stale:visible:not(:empty)')).to_have_count(0)
    violations = Axe().run(page).response["violations"]
    assert not [v for v in violations if v["impact"] in ("serious", "critical")]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def assert_uncovered(locator):
    expect(locator).to_be_in_viewport()
    assert locator.evaluate("""(element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      const top = document.elementFromPoint(x + width / 2, y + height / 2);
      return (element.closest('g') ?? element).contains(top);
    }""")


@both_widths
def test_by_mouse(page, from_grammar):
    visit(page, from_grammar, tab="lookup")
    assert page.locator("#source").bounding_box()["width"] > 240
    enter(page, "#phrase", "mot")
    button(page, "Next").click()
    expect(page.locator("#entries .rule")).to_have_text([f"mot → word{n}" for n in range(21, 26)])

    enter(page, "#source", "chapeau rouge ne dort pas")
    page.locator("g.word", has_text="chapeau").hover()
    for state in "lit", "under":
        expect(page.locator(f"g.word.{state}")).to_have_text(["chapeau", "hat"])
    expect(page.locator("g.word.lit text").last).to_have_css("text-decoration-line", "underline")
    page.locator("g.word", has_text="sleep").click()
    expect(page.locator("#rules h2")).to_have_text("X₃ dort → sleep")
    expect(page.locator(".rivals li").first).to_have_text("dozedort → doze−0.80")
    expect(page.locator("#rules")).to_contain_text("the search's best: “red hat not sleep”")
    page.keyboard.press("ArrowUp")
    expect(page.locator("g.node:focus title")).to_contain_text("ne X₃ pas")

    page.get_by_text("Other rules with this source side").click()
    expect(page.locator("#entries .rule")).to_have_text(["dort → sleep", "dort → doze"])
    page.get_by_role("tab", name="Weights").click()
    expect(page.locator(".slider", has_text="Glue")).to_contain_text("pieces joined in order")
    page.get_by_label("Rare as a number").press("Control+a")
    page.keyboard.type("0.5\n")
    page.get_by_role("tab", name="Look up").click()
    expect(page.locator("#entries .number")).to_have_text(["−0.20", "−0.50"])
    page.get_by_role("tab", name="Alternatives").click()
    page.locator(".alternative").nth(1).click()
    page.get_by_label("Grid").check()

    page.reload()
    expect(page.locator("#translation")).to_have_text("red hat not doze")
    expect(page.locator("#standing")).to_contain_text("score −1.25")
    expect(page).to_have_title(re.compile("^chapeau .* pas · alternative 2 · grid · your weights"))
    expect(page.locator("g.guides")).to_have_count(1)
    assert_usable(page)
    button(page, "Put back: Your weights: Rare").click()
    expect(page.locator(".alternative > :last-child").nth(1)).to_have_text("−0.80")
    page.evaluate("history.back()")
    expect(page.locator("#welcome")).to_be_visible()


@both_widths
def test_by_keyboard(page, from_grammar):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    def tab_to(selector, key="Tab"):
        expect(page.locator(selector).first).to_be_visible()
        for _ in range(30):
            press(key)
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"{key} never reaches {selector}")

    translation = page.locator("#translation")
    visit(page, from_grammar)
    page.focus("#source")
    page.keyboard.type("ne dort pas\n")
    tab_to("g.node")
    press("ArrowDown", "ArrowDown", "ArrowUp", "Enter")
    expect(page.locator("#rules h2")).to_have_text("X₁ ne X₂ pas → not X₂")
    tab_to("#rules .link")
    press("Escape")
    expect(page.locator(".share:focus .badge")).to_have_text("X₁")
    press("Enter")
    expect(button(page, "All rules")).to_be_focused()
    press("Enter")
    expect(page.locator(".share:focus .badge")).to_have_text("X₁")

    tab_to(".alternative")
    press("Tab", "Enter")
    expect(translation).to_have_text("not doze")
    expect(page.locator(".alternative:focus :is(del, ins)")).to_have_text(["sleep", "doze"])

    press("Shift+Tab", "Shift+Tab", "End", "ArrowLeft", "Tab")
    page.keyboard.type("not doze\n")
    expect(page.locator(".verdict")).to_have_text("The model prefers another, by 0.800.")
    press("Tab", "Tab", "Enter")
    expect(page.locator("#standing")).to_contain_text("as you wanted it")
    expect(page.locator(".alternative").first).to_have_text("1not sleepbest")
    expect(page.locator(".alternative[aria-pressed=true]")).to_have_count(0)
    tab_to(".remedy.weight button")
    press("Enter")
    expect(page.locator(".verdict")).to_contain_text("already gives")
    expect(page.locator("#changes button")).to_be_focused()
    press("Enter")
    expect(translation).to_have_text("not sleep")

    tab_to("#tab-explain", "Shift+Tab")
    press("ArrowLeft")
    tab_to("[aria-label=Glue]")
    press("ArrowRight")
    expect(page.locator(".slider.changed [type=number]")).to_have_value("-0.53")
    press("ArrowLeft")
    expect(page.locator("#changes")).to_be_empty()
    expect(page.get_by_label("Glue as a number")).to_have_value("-0.55")


@both_widths
def test_what_is_opened_in_a_long_line_is_in_view(page, from_grammar):
    visit(page, from_grammar, text="chapeau rouge ne dort pas " * 12)
    page.locator(".share").last.click()
    expect(page.locator("#rules h2")).to_contain_text("dort → sleep")
    assert_uncovered(page.locator("#rules h2"))
    assert page.locator("#headline").bounding_box()["height"] <= 700 / 5 + 1
    assert page.evaluate("picture.scrollLeft") > 0
    page.focus("g.node[tabindex='0']")
    for key in "Home", "ArrowRight", "End", "ArrowUp", "ArrowLeft":
        page.keyboard.press(key)
        assert_uncovered(page.locator("g.node:focus rect"))
    page.get_by_label("Grid").check()
    expect(page.locator("g.guides")).to_have_count(1)
    page.evaluate("picture.scrollIntoView(); picture.scrollTo(1e5, 1e5)")
    for word in "pas", "sleep":
        assert_uncovered(page.locator("g.word", has_text=word).last)
    enter(page, "#source", "dort " * 60)
    expect(page.locator("#translation")).to_have_text("sleep " * 60)
    assert page.evaluate("picture.scrollLeft + picture.scrollTop") == 0


@pytest.mark.parametrize("page", [375], indirect=True)
def test_a_tapped_word_opens_its_rule(page, from_grammar):
    """Chromium moves a tap to what takes the focus within the finger's reach."""
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("needs Chromium's touch screen")
    visit(page, from_grammar, text="chapeau rouge ne dort pas " * 2)
    send = page.context.new_cdp_session(page).send
    for word in "pas", "dort", "rouge":
        (target := page.locator("g.word", has_text=word).first).scroll_into_view_if_needed()
        box = target.bounding_box()
        centre = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind, points in ("Start", [centre | {"radiusX": 15, "radiusY": 15}]), ("End", []):
            send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        expect(page.locator("#rules h2.title")).to_contain_text(word)


def test_a_slow_stopped_and_restarted_server(page, grammar):
    translation, problem = page.locator("#translation"), page.locator("#problem")
    with running(*grammar) as (server, address):
        visit(page, address, text="mot")
        expect(translation).to_have_text("word1")
        server.send_signal(signal.SIGSTOP)
        try:
            enter(page, "#source", "chapeau rouge")
            enter(page, "#source", "dort")
            expect(page.locator("#working")).to_be_visible()
            page.locator(".alternative").nth(5).click()
            page.locator(".share").last.click()
        finally:
            server.send_signal(signal.SIGCONT)
        expect(translation).to_have_text("sleep")
        assert page.evaluate("location.hash") == "#text=dort"
        enter(page, "#source", "dort " * 201)
        expect(problem).to_have_text(re.compile("^[^{]*Send up to 200"))
        expect(translation).to_be_hidden()
        enter(page, "#source", "dort")
        expect(translation).to_be_visible()
    enter(page, "#source", "ne dort pas")
    expect(problem).to_have_text(re.compile("^The server does not answer[^:]*trying.$"))
    expect(translation).to_have_text("sleep")
    expect(page.get_by_text("This is an earlier answer")).to_be_visible()
    with running(*grammar, port=urlsplit(address).port):
        expect(translation).to_have_text("not sleep")
        expect(problem).to_be_empty()
        expect(page.locator("#working")).to_be_hidden()


def test_remedies_are_applied_and_undone(page, from_pets, pets):
    translation, source = page.locator("#translation"), "le hibou dort"
    visit(page, from_pets, text=source, wanted="the owl sleeps", tab="explain")
    expect(page.locator(".remedy.weight .effect")).to_contain_text("4 lines of the development set")
    expect(page.locator(".remedy.remove")).to_contain_text("a toaster eats")
    assert_usable(page)
    for kind in "remove", "weight", "correction":
        page.locator(f"#remedies:not(.stale) .{kind}").get_by_text("Change the model").click()
        expect(translation).to_have_text("the owl sleeps")
        assert chiasm.load(pets.path).translate(source).text == "the owl sleeps"
        if kind == "correction":
            page.reload()
            expect(page.locator("#notes")).to_contain_text("a stored correction")
        page.get_by_text("Undo").click()
        expect(translation).to_have_text("the toaster sleeps")
    page.locator("#remedies:not(.stale) .glossary button").click()
    expect(translation).to_have_text("the owl sleeps")
    assert chiasm.load(pets.path).translate(source).text == "the toaster sleeps"


def test_a_test_set(page, from_pets, pets, write):
    def open_set(sources, references):
        page.set_input_files("#set-source", write("<b>.fr", sources))
        page.set_input_files("#set-references", write("set.en", references))
        button(page, "Open").click()

    pairs = [*PETS_DEV * 14, (" ".join(HOSTILE), "<b> x </b>")]
    sources, references = ("\r\n".join(side) + "\r\n" for side in zip(*pairs, strict=True))
    visit(page, from_pets, page="set")
    for bad, reason in [("a\n", "line for line"), (b"caf\xe9", "UTF-8"), ("a" * 3**14, "2 MiB")]:
        open_set(bad, references)
        expect(page.locator("#problem")).to_contain_text(reason)
    open_set(f"\ufeff{sources}", references.encode("utf-16"))
    expect(page.locator("#set-name")).to_have_text("<b>.fr: 57 lines")

    chrf = sorted(sacrebleu.sentence_chrf(pets.translate(f).text, [e]).score for f, e in pairs)
    expect(page.locator(".mean")).to_have_text(f"Mean chrF {sum(chrf) / 57:.2f}")
    expect(page.locator(".chrf")).to_have_text([f"chrF {score:.2f}" for score in chrf[:50]])
    for kind, count in Counter(pets.explain(*pair).kind for pair in pairs).items():
        expect(page.locator(f"#causes .{kind} b")).to_have_text(str(count))
    assert numbers(page.locator("button.culprit", has_text="lapin").locator(".number")) == [14, 0]
    assert page.locator("main script, main img").count() == 0
    assert_usable(page)

    page.select_option("#sort", "confidence")
    least = min(pets.translate(source).confidence for source, _ in pairs)
    expect(page.locator(".facts").first).to_contain_text(f"confidence {least:.2f}")

    page.locator("button.culprit", has_text="text:6").click()
    expect(page.locator(".line")).to_have_count(28)
    page.locator(".line", has_text="le hibou dort").first.press("Enter")
    expect(page.locator("#translation")).to_have_text("the toaster sleeps")
    expect(page.locator(".verdict")).to_contain_text("prefers another")
    page.evaluate("history.back()")
    expect(page.locator(".line:visible")).to_have_count(28)
    page.reload()
    expect(page.locator(".line")).to_have_count(28)
    page.locator("button.culprit", has_text=re.compile("^hibou → toaster")).click()
    button(page, "Its training pairs").click()
    teachers = ["un hibou", "a toaster", "un hibou mange", "a toaster eats"]
    expect(page.locator("#entries [open] .examples div")).to_have_text(teachers)


def test_the_numbers_are_pythons_and_the_notes_show(page, from_prose, prose):
    def near(values):
        return pytest.approx(list(values), abs=0.0051)

    text = "Elle a une <b>portevoiture</b> rouge."
    best, *others = prose.nbest(text, 10, unique=True)
    visit(page, from_prose, text=text, wanted=others[0].text, tab="explain", rank="no number")
    expect(page.locator("#translation")).to_have_text(best.text)
    shown = re.findall(r"−?\d+\.\d+", page.inner_text("#standing"))
    stated = [value for value in (best.score, best.confidence) if value is not None]
    assert [float(number.replace("−", "-")) for number in shown] == near(stated)
    gaps = numbers(page.locator(".alternative:not(:first-child) > :last-child"))
    assert gaps == near(other.score - best.score for other in others)
    assert sum(numbers(page.locator(".share .number"))) == pytest.approx(best.score, abs=0.05)
    for name, value in best.features.items():
        row = page.locator("#scores tbody tr", has_text=re.compile(f"^{name}[^A-Z_]"))
        weight = prose.weights[name]
        assert numbers(row.locator("td:not(:last-child)")) == near([value, weight, value * weight])
    words = numbers(page.locator(".words").first.locator(".number"))
    assert sum(words) == pytest.approx(best.features["LanguageModel"], abs=0.05)
    expect(page.locator(".remedy.correction code")).to_contain_text("chiasm update -m")
    expect(page.get_by_text("Change the model")).to_have_count(0)
    leads = [difference.lead for difference in prose.explain(text, others[0].text).differences]
    assert numbers(page.locator("#leads tbody td:nth-child(5)")) == near(leads)
    expect(page.locator("#pieces")).to_contain_text("portevoiture → porte voiture")
    expect(page.locator("#pieces")).to_contain_text("source:<b>portevoiture</b>")
    page.get_by_role("tab", name="Weights").click()
    assert_usable(page)

    enter(page, "#source", example_lines("fr")[0])
    expect(page.locator("#notes")).to_contain_text("translation memory: train.en:1.")
    stored = [example_lines(side)[0] for side in ("fr", "en")]
    expect(page.locator("#notes small")).to_have_text(stored)
    expect(page.locator(".alternative .number:last-child").first).to_have_text("stored")
    enter(page, "#source", " ".join(unknown := [f"zq{letter}k" for letter in "abcdefghijklmn"]))
    listed = ", ".join(map(repr, unknown))
    expect(page.locator(".warning")).to_have_text([f"14 words are unknown to the model: {listed}."])


def test_words_that_look_like_code_stay_text(page, from_pets):
    text = " ".join(HOSTILE)
    visit(page, from_pets, text=text, wanted=f"{text} <b>", tab="explain")
    expect(page.locator("#translation")).to_have_text(text)
    expect(page.locator(".obstacle")).to_have_text(["<b>", "<b>"])
    expect(page.locator(".remedy.correction")).to_be_visible()
    assert page.locator("g.word").all_text_contents() == HOSTILE * 2
    assert page.locator(".words").first.locator("bdi").all_text_contents() == [*HOSTILE, "</s>"]
    page.locator("g.word").first.click()
    expect(page.locator("#rules .examples div")).to_have_text([text, text])
    page.get_by_text("Other rules with this source side").click()
    expect(page.locator("#entries .examples div").first).to_have_text(text)
    assert page.locator("main script, main img").count() == 0
    assert_usable(page)


def open_text(page, address, content):
    visit(page, address, page="type")
    file = {"name": "<b>.txt", "mimeType": "text/plain", "buffer": content.encode()}
    page.set_input_files("#document-file", file)
    expect(page.locator("#typed")).to_be_focused()
    return page.locator("#typed"), page.locator("#ahead")


def saved(page, name):
    """The download's content. Firefox's own cannot be read over BiDi."""
    page.evaluate("""() => { window.content = new Promise((keep) => {
      URL.createObjectURL = (blob) => (keep(blob.text()), "#");
      HTMLAnchorElement.prototype.click = () => {};
    }) }""")
    touch(button(page, name))
    return page.evaluate("content")


@both_widths
def test_typing_a_text(page, from_grammar):
    lines = ["😀 chapeau rouge ne dort pas", "", "<i> &amp; dort", "dort שלום עולם טוב"]
    box, ahead = open_text(page, from_grammar, "\r\n".join(lines))
    expect(ahead).to_have_text("😀 red hat not sleep")
    page.keyboard.press("Tab")
    expect(ahead).to_have_text("red hat not sleep")
    touch(page.locator("#accept-word"))
    page.keyboard.type("hat not d")
    expect(box).to_have_value("😀 red hat not d")
    expect(ahead).to_have_text("oze")
    expect(page.locator("#typing-source mark")).to_have_text(["dort"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(ahead).to_have_text("<i> &amp; sleep")
    touch(page.locator("#accept-rest"))
    touch(page.locator("#confirm-line"))

    expect(ahead).to_have_text("sleep שלום עולם טוב")
    expect(box).to_have_css("direction", "rtl")
    page.keyboard.insert_text("שלום ")
    expect(page.locator("#behind")).to_have_text("שלום")
    expect(ahead).not_to_be_empty()
    before, after = page.locator("#behind").bounding_box(), ahead.bounding_box()
    assert after["x"] + after["width"] == pytest.approx(before["x"], abs=1)
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.locator("#accept-word")).to_be_focused()

    page.reload()
    expect(box).to_have_value("שלום ")
    expect(page.locator("#document-name")).to_have_text("<b>.txt: 2 of 3 lines confirmed")
    assert_usable(page)
    targets = ["😀 red hat not doze", "", "<i> &amp; sleep", "שלום "]
    assert saved(page, "Save as text").splitlines() == targets
    segments = ElementTree.fromstring(saved(page, "Save as TMX")).iter("seg")
    assert [segment.text for segment in segments] == [lines[0], targets[0], lines[2], targets[2]]


def test_an_input_method_keeps_its_keys(page, from_grammar):
    box, ahead = open_text(page, from_grammar, "dort 日本語の文章\nmot")
    expect(ahead).to_have_text("sleep 日本語の文章")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(box).to_have_value(re.compile("^sleep 日本語?$"))
    box.fill("")
    expect(ahead).to_contain_text("sleep")
    box.dispatch_event("compositionstart")
    for key in "Tab", "ArrowDown", "Enter":
        box.dispatch_event("keydown", {"key": key, "isComposing": True})
    expect(box).to_have_value("")
    page.keyboard.insert_text("do")
    expect(ahead).to_be_empty()
    box.dispatch_event("compositionend")
    expect(ahead).to_contain_text("ze")


def test_typing_in_two_tabs_with_a_slow_stopped_and_restarted_server(page, pets, tmp_path):
    folder, problem = shutil.copytree(pets.path, tmp_path / "model"), page.locator("#problem")
    source = "le lapin dort"
    with running("-m", folder, "--editable") as (server, address):
        box, ahead = open_text(page, address, f"{source}\nun lapin mange\nle chat")
        expect(ahead).to_have_text("the lapin sleeps")
        server.send_signal(signal.SIGSTOP)
        try:
            page.keyboard.type("the rabbit")
            page.keyboard.press("Tab")
            page.keyboard.type(" s")
        finally:
            server.send_signal(signal.SIGCONT)
        expect(ahead).to_have_text("leeps")
        expect(box).to_have_value("the rabbit s")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(ahead).to_have_text("a rabbit eats")

        visit(other := page.context.new_page(), address, page="type", line=0)
        expect(other.locator("#changes")).to_contain_text("the rabbit sleeps")
        enter(other, "#typed", "the hare sleeps")
        expect(other.locator("#changes")).to_contain_text("the hare sleeps")
        expect(page.locator(".segment").first).to_contain_text("the hare sleepsconfirmed")
        other.close()
        page.bring_to_front()
        touch(button(page, "Undo: The model stores “the rabbit sleeps”"))
        expect(problem).to_contain_text("no longer has this correction")
        assert chiasm.load(folder).corrections() == [(source, "the hare sleeps")]
    enter(page, "#typed", "a hare eats")
    touch(button(page, "Undo: The model stores “the hare sleeps”"))
    expect(problem).to_contain_text("does not answer")
    expect(page.locator(".segment").nth(1)).to_contain_text("not learned yet")
    with running("-m", f"{folder}/.", "--editable", port=urlsplit(address).port):
        expect(page.locator(".segment").nth(1)).to_contain_text("confirmed")
        expect(problem).to_have_text(re.compile("^The server did not answer the edit. It is back"))
        touch(page.get_by_text("Earlier edits"))
        assert_usable(page)
        touch(button(page, "Undo: The model stores “the hare sleeps”"))
        expect(button(page, "Undo: The model stores “the rabbit sleeps”")).to_be_visible()
        expect(problem).to_be_empty()
    corrections = [(source, "the rabbit sleeps"), ("un lapin mange", "a hare eats")]
    assert chiasm.load(folder).corrections() == corrections
