"""The blocks of GitHub, MkDocs, Hugo, Docusaurus and Pandoc that CommonMark lacks.

Each is parsed as the block of CommonMark's that has its layout: an indented body as a list's item,
and a title or a line of syntax as a heading. Only the parser sees these lines.
"""

import re

SHORTCODE = r"\{\{(?:<(?:(?!\{\{).){1,1000}?>|%(?:(?!\{\{).){1,1000}?%)\}\}"

_BLOCKS = {
    # An admonition or a tab
    r"(?:(?:!!!|\?\?\?\+?)(?: [\w-]++)++|===[!+]?(?= \"))(?: ++\"(?P<text>.*)\")?": "-   # ",
    # A footnote or a definition
    r"(?:\[\^[^\s\]]++\]: *+|: ++)(?P<text>.*)": "-   ",
    # A container
    r":{3,} *+(?:[\w-]++(?:\[(?P<text>.*)\].*| ++(?P<title>[^{].*))|.*)": "# ",
    # A shortcode round code, and other lines of syntax
    r"\{\{[<%] */?(?:highlight|mermaid|katex|math)\b.*\}\}": "`````",
    rf"{SHORTCODE}|\{{%.*%\}}|;?-+8<-+.*|\[TOC\]|\[\[_?toc_?\]\]": "# ",
    r"\{:[^{}]*+\}|\*\[.+\]:.*": "# ",
}
_LINES = {re.compile(rf"(?P<indent>[ \t>]*+)(?:{p})\s*"): start for p, start in _BLOCKS.items()}
_MAY_BE_ONE = re.compile(r"[ \t>]*+[-!?=\[:{;*]")


def as_commonmark(line: str) -> tuple[str, int]:
    """The line for the parser, and how many of its own characters precede its text."""
    for pattern, start in _LINES.items() if _MAY_BE_ONE.match(line) else ():
        if found := pattern.fullmatch(line):
            group = next((name for name in ("text", "title") if found.groupdict().get(name)), None)
            text, offset = (found[group], found.start(group)) if group else ("", len(line))
            return found["indent"] + start + text + line[len(line.rstrip("\r\n")) :], offset
    return line, 0
