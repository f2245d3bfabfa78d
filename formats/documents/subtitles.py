"""Subtitles in SRT and WebVTT. Numbers, times, settings, notes and styles stay as they are."""

import html
import re
from functools import partial

from chiasm.formats.documents.document import Document, Source, Unit
from chiasm.formats.documents.template import Template
from chiasm.text.markup import Marked, MarkupBuilder, paired_tags, unescaped

_TIME = r"(?:\d++:)?\d\d?:\d\d?[,.]\d{1,3}"
_TIMES = rf"[ \t]*+{_TIME}[ \t]*+-->[ \t]*+{_TIME}"
_CUE_START = rf"(?:(?!.*-->).+\n)?{_TIMES}.*\n?"
# A block ends at a blank line, or where the next cue follows without one.
_NOT_NEXT_CUE = rf"(?!(?:[ \t]*+\d++[ \t]*+\n)?{_TIMES})"
_SRT_BLOCK = re.compile(rf"{_CUE_START}(?P<text>(?:{_NOT_NEXT_CUE}[^\S\n]*+\S.*\n?)*+)|\s+")
# In WebVTT a line of spaces is not blank.
_VTT_LINES = rf"(?:{_NOT_NEXT_CUE}.+\n?)*+"
_VTT_BLOCK = re.compile(
    rf"{_CUE_START}(?P<text>{_VTT_LINES})|(?:WEBVTT|NOTE|STYLE|REGION)\b.*\n?{_VTT_LINES}|\s+"
)
# Tags, timestamps, and the position codes that players take from SubStation Alpha.
_CODE = re.compile(r"(</?([A-Za-z]++)[^<>\n]*+>|<\d[\d:.]*+>|\{\\[^{}\n]*+\})")


def read_srt(source: Source) -> Document:
    return _read(source, Template(source, source.text()), is_vtt=False)


def read_vtt(source: Source) -> Document:
    template = Template(source, source.text())
    if not template.text.lstrip().startswith("WEBVTT"):
        raise source.error(1, "this is not WebVTT. Start the file with the line WEBVTT.")
    return _read(source, template, is_vtt=True)


def _read(source: Source, template: Template, is_vtt: bool) -> Document:
    text, at, line, pieces = template.text, 0, 1, list[str]()
    write = partial(_written, is_vtt=is_vtt)
    while at < len(text):
        if not (block := (_VTT_BLOCK if is_vtt else _SRT_BLOCK).match(text, at)):
            example = "00:00:01.000 --> 00:00:02.500" if is_vtt else "00:00:01,000 --> 00:00:02,500"
            raise source.error(line, f"this cue has no times. Start it with a line like {example}.")
        if words := (block["text"] or "").strip():
            before, _, after = block[0].rpartition(words)
            unit = Unit(_marked(words, is_vtt), line + before.count("\n"))
            pieces += before, template.slot(unit, words, write), after
        else:
            pieces.append(block[0])
        at, line = block.end(), line + block[0].count("\n")
    return template.document("".join(pieces))


def _marked(text: str, is_vtt: bool) -> Marked:
    built, end, codes = MarkupBuilder(), 0, list(_CODE.finditer(text))
    paired = paired_tags([(code[0], code[2]) for code in codes])
    unescape = unescaped if is_vtt else str
    for number, code in enumerate(codes):
        built.text(unescape(text[end : code.start()]))
        (built.paired if number in paired else built.tag)(code[0])
        end = code.end()
    built.text(unescape(text[end:]))
    return built.finish()


def _written(target: Marked, is_vtt: bool) -> str:
    """Writes a cue without blank lines or timings, which would end it. SRT has no escapes."""
    text = target.written(partial(html.escape, quote=False) if is_vtt else str)
    text = re.sub(_TIMES, lambda times: times[0].replace("-->", "→"), text)
    return re.sub(r"\n\s*\n", "\n", text).strip("\n")
