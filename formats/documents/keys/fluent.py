"""Fluent. A pattern is spelled as ICU's, so that its selections are expanded as those are."""

import re
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from fluent.syntax import FluentParser, ast
from fluent.syntax.serializer import serialize_expression

from chiasm.formats.documents.keys.tree import MAX_DEPTH, Malformed, Node, root_of
from chiasm.formats.messages import icu
from chiasm.formats.messages.choices import CATEGORIES, Choice, Parts

# A line must not start with one of these, and a pattern loses the white space at its ends.
_NOT_TEXT = re.compile(r"(?m)^ *+[\[*.]|^ +| +\Z|\A\n+|\n+\Z|[{}\r]")
_QUOTED = re.compile("^'([{}#]+)'$")


def parse(text: str) -> Node:
    try:
        entries = FluentParser().parse(text).body
    except RecursionError:
        raise Malformed(0, f"a message nests over {MAX_DEPTH} deep. Flatten it.") from None
    nodes = []
    for entry in entries:
        if isinstance(entry, ast.Junk):
            cause = entry.annotations[0]
            raise Malformed(_span(cause)[0], f"this is not Fluent: {cause.message}. Correct it.")
        if isinstance(entry, ast.Message | ast.Term):
            is_term, (start, end) = isinstance(entry, ast.Term), _span(entry)
            children = [_node(text, "", entry.value, entry.value)] if entry.value else []
            # A term's attributes are for grammar, such as its gender, and are never shown.
            attributes = [] if is_term else entry.attributes
            children += (_node(text, own.id.name, own, own.value) for own in attributes)
            at = _span(entry.id)[0] - is_term
            key = "-" * is_term + entry.id.name
            nodes.append(Node(key, start, at, end, children=children, is_whole=True))
    return root_of(text, nodes)


def _span(node: ast.SyntaxNode) -> tuple[int, int]:
    assert node.span
    return node.span.start, node.span.end


def _node(text: str, key: str, whole: ast.SyntaxNode, pattern: ast.Pattern) -> Node:
    start, end = _span(pattern)
    start = end - len(text[start:end].lstrip())
    at, spelling = _span(whole)[0] if key else start, _Spelling()
    node = Node(key, at, at, end, (start, end), spelling.of(pattern))
    node.write = partial(spelling.written, indent=" " * (8 if key else 4))
    # A style is CSS, and these keys are single characters that no sentence translates.
    if (
        key == "style"
        or key.lower().endswith(("accesskey", "commandkey", "keycode"))
        or key == "key"
    ):
        node.text = None
    return node


@dataclass
class _Spelling:
    """Fluent's own for each placeable, and for each selection's selector and default key."""

    placeables: dict[str, str] = field(default_factory=dict)
    selections: dict[str, tuple[str, str]] = field(default_factory=dict)

    def of(self, pattern: ast.Pattern, is_case: bool = False) -> str:
        has_selection = is_case or any(map(_is_selection, pattern.elements))
        pieces = []
        for element in pattern.elements:
            if isinstance(element, ast.TextElement):
                signs = self._placeable("#") if has_selection and "#" in element.value else "#"
                pieces.append(element.value.replace("#", signs))
            elif isinstance(element.expression, ast.SelectExpression):
                pieces.append(self._selection(element.expression))
            else:
                pieces.append(self._placeable(f"{{ {serialize_expression(element.expression)} }}"))
        return "".join(pieces)

    def _placeable(self, raw: str) -> str:
        name = (
            "{"
            + re.sub(r"[^\w$.-]+", "_", raw[2:-2]).strip("_")
            + "_" * ('"' in raw or raw == "#")
            + "}"
        )
        while self.placeables.setdefault(name, raw) != raw:
            name = f"{name[:-1]}_}}"
        return name

    def _selection(self, own: ast.SelectExpression) -> str:
        selector = serialize_expression(own.selector)
        keys = [
            f"={v.key.value}" if isinstance(v.key, ast.NumberLiteral) else v.key.name
            for v in own.variants
        ]
        default = next(key for key, v in zip(keys, own.variants, strict=True) if v.default)
        texts = {key: self.of(v.value, True) for key, v in zip(keys, own.variants, strict=True)}
        if is_plural := default in CATEGORIES and all(k in CATEGORIES or k[0] == "=" for k in keys):
            texts.setdefault("other", texts[default])  # Slavic files often end with *[many].
            default = "other"
        name = re.sub(r"\W+", "_", selector).strip("_") + "_" + default.strip("=")
        self.selections[name] = selector, default
        kind = "select" if not is_plural else "selectordinal" if "ordinal" in selector else "plural"
        cases = (f"{key} {{{text}}}" for key, text in texts.items())
        return f"{{{name}, {kind}, {' '.join(cases)}}}"

    def written(self, text: str, indent: str) -> str:
        return self._written(icu.parse(text) if self.selections else [text], indent)

    def _written(self, parts: Parts, indent: str) -> str:
        pieces = list[str]()
        for is_text, run in groupby(parts, lambda part: isinstance(part, str)):
            if is_text:
                own = (_QUOTED.sub(r"\1", str(p)) if self.selections else str(p) for p in run)
                pieces.append(self._text("".join(own)).replace("\n", f"\n{indent}"))
            else:
                pieces += (self._choice(own, indent) for own in run if isinstance(own, Choice))
        return "".join(pieces) or '{ "" }'

    def _choice(self, choice: Choice, indent: str) -> str:
        selector, default = self.selections[choice.argument]
        lines = [f"{{ {selector} ->"]
        for key, case in choice.cases.items():
            start = f"{indent[1:]}{'*' if key == default else ' '}[{key.strip('=')}]"
            lines.append(f"{start} {self._written(case, indent + '    ')}")
        return "\n".join([*lines, f"{indent[4:]}}}"])

    def _text(self, text: str) -> str:
        """Placeables hide as single private characters, while the rest is escaped."""
        hidden = {chr(0x100000 + n): name for n, name in enumerate(self.placeables)}
        for sign, name in hidden.items():
            text = text.replace(name, sign)
        text = _NOT_TEXT.sub(_literal, text)
        return text.translate({ord(sign): self.placeables[name] for sign, name in hidden.items()})


def _is_selection(element: ast.PatternElement) -> bool:
    return isinstance(getattr(element, "expression", None), ast.SelectExpression)


def _literal(signs: re.Match[str]) -> str:
    return '{ "' + signs[0].replace("\n", r"\u000A").replace("\r", r"\u000D") + '" }'
