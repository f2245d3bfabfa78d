"""Subtitles in SRT and WebVTT. Numbers, times, settings, notes and styles stay as they are."""

import html
import re
from functools import partial

import regex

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
_TIMESTAMP = re.compile(r"<\d[\d:.]*+>")
# Tags, timestamps, and the codes that players take from SubStation Alpha and MicroDVD.
_CODE = re.compile(
    r"<rt>[^<>\n]*+</rt>|"  # A ruby's reading is no part of the sentence.
    rf"</?([A-Za-z]++)[^<>\n]*+>|\{{/?([biu])\}}|{_TIMESTAMP.pattern}|\{{(?:\\|\w:)[^{{}}\n]*+\}}"
)
# A speaker's turn starts at a voice's tag, or on a line with a dash, chevrons or a NAME:.
_TURN = regex.compile(
    r"((?:\G|(?<!\s))(?:\s*+(?:</v>\s*+)?<v[ .][^<>\n]*+>\s*+|(?:\A|\s*\n)[ \t]*+"
    r"(?:(?:<[biu]>|\{\\[^{}\n]*+\})*+"
    r"(?:[-–—](?!\d)|>>|&gt;&gt;|\p{Lu}[\p{Lu}\d ]{1,20}+:(?=\s)))\s*+)|</v>\Z)"
)


def read_srt(source: Source) -> Document:
    return _read(source, Template(source, source.text()), is_vtt=False)


def read_vtt(source: Source) -> Document:
    template = Template(source, source.text())
    if not template.text.lstrip().startswith("WEBVTT"):
        raise source.error(1, "this is not WebVTT. Start the file with the line WEBVTT.")
    return _read(source, template, is_vtt=True)


def _read(source: Source, template: Template, is_vtt: bool) -> Document:
    text, at, line, pieces = template.text.replace("\r", "\n"), 0, 1, list[str]()
    write = partial(_written, is_vtt=is_vtt)
    while at < len(text):
        if not (block := (_VTT_BLOCK if is_vtt else _SRT_BLOCK).match(text, at)):
            example = "00:00:01.000 --> 00:00:02.500" if is_vtt else "00:00:01,000 --> 00:00:02,500"
            raise source.error(line, f"this cue has no times. Start it with a line like {example}.")
        if words := (block["text"] or "").strip():
            before, _, after = block[0].rpartition(words)
            turns, first = _TURN.split(words), line + before.count("\n")
            turns[::2] = (
                template.slot(Unit(_marked(t, is_vtt), first), t, write) for t in turns[::2]
            )
            pieces += before, *turns, after
        else:
            pieces.append(block[0])
        at, line = block.end(), line + block[0].count("\n")
    return template.document("".join(pieces))


def _marked(text: str, is_vtt: bool) -> Marked:
    built, end, codes = MarkupBuilder(), 0, list(_CODE.finditer(text))
    tags = [code[0].replace("{", "<") for code in codes]
    paired = paired_tags([(tag, code[1] or code[2]) for tag, code in zip(tags, codes, strict=True)])
    unescape = unescaped if is_vtt else str
    for number, code in enumerate(codes):
        built.text(unescape(text[end : code.start()]))
        add = built.close if tags[number].startswith("</") else built.open
        (add if number in paired else built.tag)(code[0])
        end = code.end()
    built.text(unescape(text[end:]))
    return built.finish()


def _written(target: Marked, is_vtt: bool) -> str:
    """Writes a cue without blank lines or timings, which would end it. SRT has no escapes."""
    text = target.written(partial(html.escape, quote=False) if is_vtt else str)
    # Words change places, and the times at which they appear must still rise.
    times = iter(sorted(_TIMESTAMP.findall(text), key=lambda time: (len(time), time)))
    text = _TIMESTAMP.sub(lambda _: next(times), text)
    text = re.sub(_TIMES, lambda times: times[0].replace("-->", "→"), text)
    return re.sub(r"\n\s*\n", "\n", text).strip("\n")
