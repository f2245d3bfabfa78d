"""Files of keys and USFM keep all but their words. The samples are model-written."""

import json
import re
from random import Random

import pytest
import yaml
from fluent.syntax import FluentParser, ast
from lxml import etree

import chiasm
from chiasm.corpus.parallel import read_parallel, zipped
from chiasm.formats.documents.document import Source, Target, read_document
from chiasm.formats.documents.keys.file import language_in
from chiasm.text.markup import Marked

from support import sample_keys as samples
from support.sample_keys import KEYED

AWKWARD = [
    *"<&*\"'[]{}|\\!#>-=:;,.@?%~é😀 \n\ta",
    "<b>",
    "&amp;",
    ": ",
    " #",
    "]]>",
    "\\u",
    "no",
    "*/",
]


@pytest.fixture
def rewritten(write, tmp_path):
    """The file as a stub translates it. It returns a text, or None to leave the unit."""

    def rewritten(
        name, content=None, translate=lambda unit: unit.text.text, language=None, old=None
    ):
        path, output = write(name, KEYED[name][1] if content is None else content), tmp_path / "out"
        output.unlink(missing_ok=True) if old is None else output.write_text(old, "utf-8")
        document = read_document(Source(path, language=language, output=output), None)
        texts = (translate(unit) for unit in document.units)
        return document.write([None if t is None else Target(Marked(t)) for t in texts]).decode()

    return rewritten


def shouted(unit):
    return unit.text.text.replace("maison", "MAISON").replace("voiture", "VOITURE")


def pairs_of(*files):
    return zipped(*read_parallel(files))


# Each of these reads the value of the key `k` by the format's own rules.
def from_android(text):
    [string] = etree.fromstring(text.encode())
    assert not len(string) and not re.search(r"""(?<!\\)(\\\\)*["']|^[@? ]|  | $""", string.text)
    return from_c(string.text)


def from_c(text):
    def sign(escape):
        return (
            chr(int(escape[1], 16))
            if escape[1]
            else {"n": "\n", "t": "\t"}.get(escape[2], escape[2])
        )

    units = re.sub(r"\\(?:u(....)|(.))", sign, text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16")


def from_fluent(text):
    [message] = FluentParser().parse(text).body
    return "".join(
        own.value if isinstance(own, ast.TextElement) else own.expression.parse()["value"]
        for own in message.value.elements
    )


def from_xcstrings(text):
    return json.loads(text)["strings"]["k"]["localizations"]["de"]["stringUnit"]["value"]


READERS = [
    ("a.json", '{"k": "mot"}', lambda text: json.loads(text)["k"]),
    *(
        ("a.yml", f"k: {value}\nl: 1\n", lambda text: yaml.safe_load(text)["k"])
        for value in ("mot", "'mot'", '"mot"', "|-\n  mot", ">-\n  mot", "&a mot # b")
    ),
    ("a.yml", "{k: mot, l: 1}", lambda text: yaml.safe_load(text)["k"]),
    ("a.xml", '<resources><string name="k">mot</string></resources>', from_android),
    ("a.xml", '<resources><string name="k"><![CDATA[mot]]></string></resources>', from_android),
    ("a.strings", 'k = "mot";', lambda t: from_c(re.fullmatch(r'k = "((?:[^"\\]|\\.)*)";', t)[1])),
    ("a.properties", "k=mot", lambda t: from_c(re.fullmatch(r"k=((?! )[ -~]*)", t)[1])),
    ("a.ftl", "k = mot\n", from_fluent),
    ("a.xcstrings", '{"sourceLanguage": "fr", "strings": {"k": {}}}', from_xcstrings),
]


@pytest.mark.parametrize("name", sorted(KEYED.keys() - {"a.xcstrings", "a.usfm"}))
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_copy_gives_back_the_bytes(rewritten, name, mark, newline):
    content = mark + KEYED[name][1].decode().replace("\n", newline)
    assert rewritten(name, content) == content


@pytest.mark.parametrize(("name", "content", "read"), READERS)
def test_awkward_text_stays_text(rewritten, name, content, read):
    for seed in range(150):
        text = "".join(Random(seed).choices(AWKWARD, k=1 + seed % 6))
        found = read(rewritten(name, content, lambda _, text=text: text, "de"))
        assert found.translate({0x2018: "'", 0x2019: "'"}) == text, seed


def test_usfm_is_copied_and_its_text_stays_text(write):
    document = read_document(Source(write("a.usfm", samples.USFM)), None)
    assert document.write([Target(unit.text) for unit in document.units]).decode() == samples.USFM
    verse = read_document(Source(write("a.usfm", "\\c 1\n\\v 1 mot\n")), None)
    awkward = verse.write([Target(Marked("a\n\\v 2 b|c~d//e"))]).decode()
    assert awkward == "\\c 1\n\\v 1 a \\\\v 2 b\\|c\\~d\\//e\n"


@pytest.mark.parametrize("name", KEYED)
def test_words_are_translated_and_the_rest_is_spared(model, run, write, name):
    content = KEYED[name][1].decode()
    text = run("translate", write(name, content), "-m", model.path, "--threads", 1).stdout
    assert "the house" in text and text.count("porte") == content.count("porte")
    assert name == "a.xcstrings" or not re.search("maison|journal", text)


def test_a_verse_is_one_sentence_over_its_lines(model, run, write):
    text = run("translate", write("a.usfm", samples.USFM), "-m", model.path).stdout
    assert (
        '\\v 1 Julie has a \\w small|lemma="porte"\\w* table.\\f + \\fr 1:1 \\ft the car\\f*\n'
        in text
    )
    assert "\\v 2 Julie\n\\q1 has a \\wj house\\wj*.\\x - " in text


def test_plurals_get_the_targets_categories(rewritten):
    polish = ["one", "few", "many", "other"]
    found = json.loads(rewritten("a.json", language="pl"))
    assert [key for key in found if "cars" in key] == [f"cars_{form}" for form in polish]
    assert found["cars_one"] == "{{count}} voiture" and found["cars_few"] == "{{count}} voitures"
    assert [*yaml.safe_load(rewritten("a.yml", language="pl"))["pl"]["cars"]] == polish
    assert re.findall('quantity="(.*?)"', rewritten("a.xml", language="pl")) == polish
    assert re.findall('quantity="(.*?)"', rewritten("a.xml", language="ja")) == ["other"]
    cars = json.loads(rewritten("a.xcstrings", language="pl"))["strings"]["cars"]["localizations"]
    assert [*cars] == ["fr", "pl"] and {*cars["pl"]["variations"]["plural"]} == {*polish}


@pytest.mark.parametrize(
    ("language", "wanted"),
    [
        ("de", {"a": "chat", "a_plural": "chats"}),
        (None, {"a": "chat", "a_plural": "chats"}),
        ("ja", {"a_0": "chats"}),
        ("pl", {"a_0": "chat", "a_1": "chats", "a_2": "chats"}),
        ("sl", {"a_0": "chats", "a_1": "chat", "a_2": "chats", "a_3": "chats"}),
        ("he", {"a_0": "chat", "a_1": "chats", "a_2": "chats", "a_3": "chats"}),
    ],
)
def test_i18nexts_old_plurals_get_the_targets_keys(rewritten, language, wanted):
    plain = {"b": "chien", "b_plural": "chiens"}
    content = json.dumps({"a": "{{count}} chat", "a_plural": "{{count}} chats", **plain})
    found = rewritten("a.json", content, language=language)
    assert json.loads(found.replace("{{count}} ", "")) == wanted | plain
    assert rewritten("a.json", content, language=language, old=found) == found


@pytest.mark.parametrize(
    "keys",
    [
        {"a": {"one": "Premier", "two": "Second", "other": "Plus"}},
        {"sex": {"male": "Homme", "other": "Autre {x}"}},
        {"type_one": "Voiture", "type_other": "Quelque chose"},
    ],
)
def test_keys_that_only_look_like_plurals_stay(rewritten, keys):
    assert json.loads(rewritten("a.json", json.dumps(keys), language="ja")) == keys


def test_the_file_names_its_new_language(rewritten):
    assert json.loads(rewritten("a.arb", language="de"))["@@locale"] == "de"
    assert [*yaml.safe_load(rewritten("a.yml", language="no"))] == ["no"]


@pytest.mark.parametrize(
    ("path", "language"),
    [
        ("de.json", "de"),
        ("app_pt_BR.arb", "pt-BR"),
        ("values-zh-rTW/strings.xml", "zh-TW"),
        ("uk.lproj/Localizable.strings", "uk"),
        ("_locales/ja/messages.json", "ja"),
        ("values/strings.xml", None),
        ("src/app.json", None),
    ],
)
def test_a_path_names_its_language(path, language):
    assert language_in(path) == language


def leaves(tree, path=()):
    if not isinstance(tree, dict):
        return {path: tree}
    return {k: v for key, own in tree.items() for k, v in leaves(own, (*path, key)).items()}


def random_tree(random, word, depth=0):
    keys = random.sample("abcdef", random.randint(1, 4))
    # A key's letter says whether it is a group, so two trees agree on that.
    return {
        k: random_tree(random, word, depth + 1) if k < "c" and depth < 3 else word for k in keys
    }


@pytest.mark.parametrize("seed", range(100))
def test_only_missing_keys_are_filled_and_a_failed_one_is_left_out(rewritten, seed):
    random = Random(seed)
    source, old = random_tree(random, "mot"), random_tree(random, "alt")
    failing = {".".join(path) for path in leaves(source) if random.random() < 0.3}
    new = {path: "neu" for path in leaves(source) if ".".join(path) not in failing}

    def translate(unit):
        return None if unit.context.name in failing else "neu"

    for name, dump, load in (
        ("a.json", lambda t: json.dumps(t, indent=random.choice([None, 2, 4])), json.loads),
        ("a.yml", lambda t: yaml.dump(t, indent=random.choice([2, 4])), yaml.safe_load),
    ):
        assert leaves(load(rewritten(name, dump(source), translate)) or {}) == new
        merged = rewritten(name, dump(source), translate, old=(before := dump(old)))
        assert leaves(load(merged)) == new | leaves(old)
        signs = iter(merged)
        assert all(sign in signs for sign in before)


@pytest.mark.parametrize(
    ("name", "old", "wanted"),
    [
        (
            "a.yml",
            "pl:\n    # mine\n    house: dom\n    cars:\n        one: auto\n",
            "one: auto\n        few: ",
        ),
        ("a.yml", "pl:\n", "pl:\n  # une porte\n  house: la MAISON"),
        ("a.arb", '{"car": "", "own": "moje"}', '"car": "la VOITURE", "own": "moje"'),
        (
            "a.xml",
            '<resources>\n  <string name="bold">a</string>\n</resources>',
            '\n  <!-- la porte -->\n  <string name="house">la MAISON',
        ),
        ("a.strings", "// mine\n", '// mine\n/* la porte */\n"la porte" = "la MAISON";'),
        ("a.properties", "porte=żółw\n", "porte=żółw\ncar:la VOITURE de {0}\n"),
        ("a.ftl", "house = dom\n", "house = dom\n    .title = le journal\ncars =\n"),
        (
            "a.xcstrings",
            samples.XCSTRINGS.replace(
                "{\n\n", '{"localizations": {"pl": {"stringUnit": {"value": "dom"}}}'
            ),
            '"dom"',
        ),
    ],
    ids=lambda value: value if value.startswith("a.") else "",
)
def test_a_translation_that_exists_keeps_all_that_it_has(rewritten, name, old, wanted):
    merged = rewritten(name, translate=shouted, language="pl", old=old)
    assert wanted in merged and "translatable" not in merged and "VOITURE" in merged
    assert rewritten(name, translate=lambda unit: "again", language="pl", old=merged) == merged


@pytest.mark.parametrize(
    ("source", "old", "wanted"),
    [
        ("b: {k: mot, l: mot}", "b: {<<: *a}", "b: {<<: *a, l: MOT}"),
        ("b: {k: mot}", "c: &c {<<: *a}\nb: {<<: [*c]}", "c: &c {<<: *a}\nb: {<<: [*c]}"),
        ("b: {<<: *a, k: mot}", "b: {<<: *a}", "b: {<<: *a, k: MOT}"),
        # In Ruby, a merge overrides the keys above it.
        ("b: {l: mot, <<: *a}", "b: {l: x, k: x}", "b: {<<: *a, l: x, k: x}"),
    ],
)
def test_a_key_that_yaml_merges_in_is_translated_already(rewritten, source, old, wanted):
    source, old, wanted = (f"a: &a {{k: x}}\n{own}" for own in (source, old, wanted))
    assert rewritten("a.yml", source, lambda unit: "MOT", old=old) == wanted


@pytest.mark.parametrize("name", ["a.json", "a.yml", "a.xml"])
def test_a_second_run_adds_no_form_that_only_the_source_has(rewritten, name):
    first = rewritten(name, language="ja")
    assert rewritten(name, language="ja", old=first) == first


@pytest.mark.parametrize(
    ("name", "content", "old", "wanted"),
    [
        ("a.json", '{"a": "mot"}', '{"a": null}', '{"a": "MOT"}'),
        ("a.yml", "a: mot", "a: ~", "a: MOT"),
        (
            "a.yml",
            "x:\n  a: [mot]\n  c: |-\n    mot\n",
            "x:\n  a: [x] # A\n",
            "x:\n  a: [x] # A\n  c: |-\n    MOT\n",
        ),
        (
            "a.yml",
            "b: &b mot\nx:\n  a: *b\n  c: mot\n",
            "b: &b x\nx:\n  a: *b # A\n",
            "b: &b x\nx:\n  a: *b # A\n  c: MOT\n",
        ),
        ("a.yml", "a: {b: mot, c: mot}\n", "a: {b: x} # A\n", "a: {b: x, c: MOT} # A\n"),
        (
            "a.json",
            '{\n"a": "mot",\n"b": "mot",\n"c": "mot",\n"d": "mot"\n}',
            '{\n"a": "x", // A\n"c": "x" // C\n}',
            '{\n"a": "x", // A\n"b": "MOT",\n"c": "x", // C\n"d": "MOT"\n}',
        ),
        (
            "a.json",
            '{"a": "x", "b": "mot"}',
            '{"a": "x" // A\n}',
            '{"a": "x", // A\n "b": "MOT"\n}',
        ),
        ("a.json", '{"a": "x", "b": "mot"}', '{"a": "x" /*A*/}', '{"a": "x" /*A*/, "b": "MOT"}'),
        (
            "a.json",
            '{\n"a": "mot", // A\n"b": "bad", // BB\n"c": "mot", // C\n"d": "bad" // D\n}',
            None,
            '{\n"a": "MOT", // A\n"c": "MOT" // C\n}',
        ),
        (
            "a.xml",
            '<resources>\n<string name="a">a</string>\n<string name="b">b</string>\n</resources>',
            '<resources>\n<string name="a">x</string> <!--A-->\n</resources>',
            '<resources>\n<string name="a">x</string> <!--A-->\n<string name="b">B</string>\n'
            "</resources>",
        ),
        ("a.json", '[{"a": "mot", "b": "mot"}]', '[{"a": "x"}]', '[{"a": "x", "b": "MOT"}]'),
        ("a.json", '{"a": "mot \\ud83d"}', None, '{"a": "MOT \ufffd"}'),
        ("a.json", '{"a": {"message": "bad", "description": "a"}}', None, "{}"),
        ("a.ftl", "a = bad\n    .b = mot\nc = mot\n", None, "c = MOT\n"),
        ("a.yml", "a:\n  b: &b bad\n  c: bad\nd: *b", None, "a:\n  b: &b bad\nd: *b"),
        ("a.yml", "- a: bad\n  b: mot", None, "- a: bad\n  b: MOT"),
        ("a.properties", "a=mot\n# B\n\nb=bad\nc=mot", None, "a=MOT\n# B\n\nc=MOT"),
        (
            "a.xml",
            '<resources xmlns:a="b" xmlns:c="d"><string a:e="" name="g">mot</string></resources>',
            "<resources> <bool/></resources>",
            '<resources xmlns:a="b"> <string a:e="" name="g">MOT</string>\n    <bool/></resources>',
        ),
    ],
)
def test_what_is_filled_or_left_out_leaves_a_sound_file(rewritten, name, content, old, wanted):
    def translate(unit):
        return None if unit.text.text == "bad" else unit.text.text.upper()

    assert rewritten(name, content, translate, old=old) == wanted


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("a.json", '{"a": {"defaultMessage": "MOT", "file": "mot.js"}}'),
        ("a.json", '{"a": {"message": "MOT", "note": "mot"}, "b": {"message": "MOT"}}'),
        ("a.json", '{"a": {"message": "MOT", "title": "MOT"}}'),
        ("a.xml", '<resources translatable="false"><string name="a">mot</string></resources>'),
        ("a.yml", "my_account:\n  a: MOT"),
        ("a.yml", "nav:\n  a: MOT"),
    ],
)
def test_only_text_for_users_changes(rewritten, name, wanted):
    content = wanted.replace("MOT", "mot")
    assert rewritten(name, content, lambda unit: unit.text.text.upper(), "de") == wanted


def test_a_top_key_may_name_a_language_that_cldr_lacks(rewritten):
    found = rewritten("a.yml", "en:\n  a: b\n  c: d", language="bzd", old="bzd:\n  a: e")
    assert found == "bzd:\n  a: e\n  c: d"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.properties", "a=été"),
        (
            "a.xml",
            '<?xml version="1.0" encoding="latin1"?><resources><string>été</string></resources>',
        ),
    ],
)
def test_a_format_may_be_latin1(write, name, content):
    [unit] = read_document(Source(write(name, content.encode("latin-1"))), None).units
    assert unit.text.text == "été"


def test_a_fluent_plural_may_have_any_default(write):
    source = write("en.ftl", "a = { $n ->\n [one] { $n } cat\n *[other] { $n } cats\n }")
    target = write("pl.ftl", "a = { $n ->\n [few] { $n } koty\n *[many] { $n } kotów\n }")
    pairs = [pair[:2] for pair in pairs_of(source, target)]
    assert ("{$n} cats", "{$n} koty") in pairs and ("{$n} cats", "{$n} kotów") in pairs


def test_a_note_may_end_with_a_paragraph_marker(write):
    content = b"\\c 1\n\\v 1 a\\f + \\ft b \\p\\f* c"
    document = read_document(Source(write("a.usfm", content)), None)
    assert document.write([Target(unit.text) for unit in document.units]) == content


def test_a_file_in_another_language_is_not_filled(rewritten):
    with pytest.raises(chiasm.InputError, match="into de, and the model writes pl"):
        rewritten("a.yml", language="pl", old="de:\n  house: Haus\n")


def test_apples_strings_may_be_utf16(write):
    document = read_document(Source(write("a.strings", samples.STRINGS.encode("utf-16"))), None)
    copy = document.write([Target(unit.text) for unit in document.units])
    assert copy.decode("utf-16") == samples.STRINGS


def test_an_apostrophe_is_curled_only_where_it_could_quote(rewritten):
    text = rewritten("a.json", '["mot"]', lambda _: "l'{a} '{b}' '{{c}}'")
    assert json.loads(text) == ["l’{a} ‘{b}’ '{{c}}'"]


def test_a_quoted_argument_beside_javas_choice_stays_an_argument(model, run, write):
    path = write("a.properties", "a={0,choice,1#la table|1<la maison} de ''{1}''")
    text = run("translate", path, "-m", model.path).stdout
    assert text.count("{1}") == 2 and "'{" not in text


def test_javas_apostrophes_are_doubled_only_in_a_format(rewritten):
    text = rewritten("a.properties", "a=l''eau {0}\nb=l'eau", lambda unit: f"{unit.text.text} d'é")
    assert text == "a=l''eau {0} d''\\u00e9\nb=l'eau d'\\u00e9"


@pytest.mark.parametrize("name", sorted(KEYED.keys() - {"a.xcstrings"}))
def test_a_file_and_its_translation_are_pairs(write, name):
    content = KEYED[name][1].decode()
    target = write(f"pl{name[1:]}", content.replace("maison", "dom").replace("voiture", "auto"))
    pairs = pairs_of(write(name, content), target)
    assert any("dom" in pair.target for pair in pairs) and len(pairs) > 1
    for pair in pairs:
        assert pair.source.replace("maison", "dom").replace("voiture", "auto") == pair.target
        assert pair.origin.startswith(target.name) and "la porte" not in pair.source


def test_each_plural_form_is_learned_with_its_numbers(write):
    source = {
        "a": {"one": "%d car", "other": "%d cars"},
        "b": "{n, plural, one {# cat} other {# cats}}",
    }
    target = {"a": {"few": "%d auta"}, "b": "{n, plural, few {# koty} other {# kota}}"}
    pairs = pairs_of(write("en.json", json.dumps(source)), write("pl.json", json.dumps(target)))
    found = {pair.target: (pair.source, pair.context.numbers[:4]) for pair in pairs}
    assert found["%d auta"] == ("%d cars", (2, 3, 4, 22))
    assert found["{#n} koty"] == ("{#n} cats", (2, 3, 4, 22))


@pytest.mark.parametrize("source_varies", [True, False])
def test_a_partly_translated_plural_gets_its_other_forms(rewritten, source_varies):
    def unit(value, state="translated"):
        return {"stringUnit": {"state": state, "value": value}}

    def varied(**forms):
        return {"variations": {"plural": forms}}

    source = varied(one=unit("%d mot"), other=unit("%d mots")) if source_varies else unit("%d mots")
    strings = {
        "a": {"localizations": {"fr": source, "pl": varied(one=unit("x"), few=unit("y", "new"))}},
        "b": {"localizations": {"fr": source, "pl": unit("x")}},
    }
    content = json.dumps({"sourceLanguage": "fr", "strings": strings})
    found = json.loads(rewritten("a.xcstrings", content, language="pl"))["strings"]
    drafts = dict.fromkeys(["few", "many", "other"], unit("%d mots", "needs_review"))
    assert found["a"]["localizations"] == {"fr": source, "pl": varied(one=unit("x"), **drafts)}
    assert found["b"] == strings["b"]


def test_a_string_catalogue_is_a_file_of_pairs(rewritten, write):
    drafts = rewritten("a.xcstrings", translate=shouted, language="pl")
    assert not pairs_of(write("b.xcstrings", drafts))
    reviewed = write("b.xcstrings", drafts.replace("needs_review", "translated"))
    assert ("la maison", "la MAISON") in [pair[:2] for pair in pairs_of(reviewed)]


def test_verses_that_are_numbered_apart_are_skipped(write, caplog):
    source = write(
        "a.usfm",
        r"\id MRK\c 1 \s un \p \v 1 deux \v 2 trois \v 3 quatre \s cinq \p six",
    )
    target = write("b.usfm", "\\id MRK\n\\c 1\n\\p\n\\v 1-2 two three\n\\v 3 four \\nd six\\nd*")
    assert [pair[:2] for pair in pairs_of(source, target)] == [("quatre six", "four six")]
    assert "MRK 1:1" in caplog.text


def laughs():
    return "a0: &a0 [mot]\n" + "".join(
        f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)
    )


def test_yaml_builds_no_object_and_expands_no_alias(rewritten):
    content = laughs() + "b: !!python/object/apply:os.abort []\n"
    assert rewritten("a.yml", content, lambda _: "word") == content.replace("mot", "word")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{\n"a": "b"\n"c": "d"}', ":2: this is not JSON"),
        ("a.json", '{\n"a": "b', ":2: this is not JSON: unterminated"),
        ("a.json", "[" * 5000, ":1: this JSON nests over 100"),
        ("a.json", '{\n\n"a": "{n, plural, one {a} other {b}"}', ":3: in this ICU message"),
        (
            "a.json",
            json.dumps({"a": "".join(f"{{n{n}, select, a {{a}} other {{b}}}}" for n in range(30))}),
            ":1: this message has over 1,000",
        ),
        ("a.yml", "a: b\nc: [d\n", ":3: this is not YAML"),
        ("a.yml", "a: b\nc: *d\n", ":2: the alias *d"),
        ("a.yml", "a: b\n---\nc: d", ":3: this is not one map"),
        ("a.xml", "<resources>\n<string>a & b</string></resources>", ":2: not well-formed"),
        ("a.xml", "<?xml </a><resources/>", ":1: not well-formed"),
        (
            "a.xml",
            '<!DOCTYPE a [<!ENTITY b "<i/>">]><resources><string>&b;</string></resources>',
            ":1: an entity holds tags",
        ),
        ("a.xml", "<layout/>", ":1: this XML is not Android's"),
        ("a.strings", '"a" = "b";\n"c" = "d"\n"e" = "f";', ":2: this is not a whole entry"),
        ("a.properties", "a=b\nc=C:\\users", ":2: \\u needs four digits"),
        ("a.ftl", "a = b\nc = { d\n", ":3: this is not Fluent"),
        (
            "a.xcstrings",
            '{"sourceLanguage": "fr", "strings": {\n'
            '"a": {"localizations": {"fr": {"stringUnit": 1}}}}}',
            ":2: this is not a string catalogue",
        ),
        ("a.xcstrings", '{"sourceLanguage": "fr", "strings": ""}', ":1: this is not a string"),
        ("a.usfm", "\\c 1\n\\v 1 a\\f + b\n\\v 2 c", ":2: this \\f never ends"),
        ("a.usfm", "\\v 1 a\\x - b\n\\v 2 c\\x - d\\x*", ":1: this \\x never ends"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_bad_input_gets_one_error_and_no_file(model, run, write, name, content, message):
    output = (path := write(name, content)).with_name("output")
    error = run("translate", path, "-m", model.path, "-o", output, status=2).stderr
    assert name + message in error and error.count("\n") == 1 and not output.exists()
