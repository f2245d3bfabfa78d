"""Subtitles in SRT and WebVTT. Numbers, times, settings, notes and styles stay as they are."""

import html
import re
from functools import partial

from chiasm.formats.documents.document import Document, Source, Template, Unit
from chiasm.text.markup import Marked, MarkupBuilder, paired_tags

_TIME = r"(?:\d+:)?\d\d?:\d\d?[,.]\d{1,3}"
_CUE = re.compile(rf"\s*(?:(?!.*-->).*\n)?[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}.*\n?")
_NO_CUE = re.compile(r"\s*(?:(?:WEBVTT|NOTE|STYLE|REGION)\b(?![^\n]*\n.*-->)|$)")
# A block ends at a blank line, or where the next cue follows without one.
_BETWEEN_BLOCKS = re.compile(rf"(\n\s*\n|\n(?=[ \t]*\d+[ \t]*\n[ \t]*{_TIME}[ \t]*-->))")
# Tags, timestamps, and the position codes that players take from SubStation Alpha.
_CODE = re.compile(r"(</?([A-Za-z]*)(?<![</])[^<>\n]*>|<\d[\d:.]*>|\{\\[^{}\n]*\})")


def read(source: Source) -> Document:
    template, line, pieces = Template(source), 1, list[str]()
    is_vtt = template.text.lstrip().startswith("WEBVTT")
    for block in _BETWEEN_BLOCKS.split(template.text):
        if cue := _CUE.match(block):
            text = block[cue.end() :].rstrip()
            unit = Unit(_marked(text, is_vtt), line + cue[0].count("\n"))
            slot = template.slot(unit, text, partial(_written, is_vtt=is_vtt))
            pieces += cue[0], slot, block[cue.end() + len(text) :]
        elif _NO_CUE.match(block):
            pieces.append(block)
        else:
            example = "00:00:01.000 --> 00:00:02.500".replace(".", "." if is_vtt else ",")
            raise source.error(line, f"this cue has no times. Start it with a line like {example}.")
        line += block.count("\n")
    return template.document("".join(pieces))


def _marked(text: str, is_vtt: bool) -> Marked:
    built, pieces = MarkupBuilder(), _CODE.split(text)
    codes = list(zip(pieces[1::3], pieces[2::3], strict=True))
    paired = paired_tags(codes)
    for number, piece in enumerate(pieces[::3]):
        built.text(html.unescape(piece) if is_vtt else piece)
        for code, _ in codes[number : number + 1]:
            (built.paired if number in paired else built.tag)(code)
    return built.finish()


def _written(target: Marked, is_vtt: bool) -> str:
    """A blank line would end the cue. SRT has no escapes."""
    text = target.written(partial(html.escape, quote=False) if is_vtt else str)
    return re.sub(r"\n\s*\n", "\n", text).strip("\n")
