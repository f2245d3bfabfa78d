"""Expands a message into whole sentences, and rebuilds it with the target language's forms.

Invariant: in the rebuilt message all text lies inside the choices, so each sentence is whole.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, NamedTuple

from chiasm.base.errors import InputError
from chiasm.formats.parallel_text import NO_CONTEXT, SAMPLE_NUMBERS, Context
from chiasm.text.placeholders import has_placeholder, lost_placeholders

CATEGORIES = "zero", "one", "two", "few", "many", "other"
MAX_VARIANTS = 1000

# A positional choice lists the forms of whole numbers in order. The last three have fixed cases.
Kind = Literal["plural", "selectordinal", "positional", "select", "choice", "intervals"]
_BY_NUMBER = "plural", "selectordinal", "positional"
# A language's forms by their names, each with the sample numbers that take it.
Forms = Mapping[str, tuple[int, ...]]
Parts = Sequence["str | Choice"]
# The key that each choice has taken, by its argument and kind.
Path = tuple[tuple[str, str, str], ...]


@dataclass(frozen=True)
class Choice:
    """A plural's `cases` are CLDR's categories, and exact numbers such as `=0`."""

    argument: str
    kind: Kind
    cases: Mapping[str, Parts]
    offset: str = ""


class Variant(NamedTuple):
    """A whole sentence. A plural form's `twin` is the source's other number."""

    text: str
    context: Context
    twin: str | None = None
    path: Path = ()


def plural(texts: Mapping[str, str], kind: Kind = "plural") -> Choice:
    return Choice("", kind, {key: [text] for key, text in texts.items()})


@cache
def forms_in(language: str | None, kind: Kind) -> Forms:
    """CLDR's forms. It has none for an unknown language, whose messages keep their cases."""
    from babel import Locale, localedata  # It is slow to import.

    names = (name := (language or "").replace("-", "_")), name.split("_")[0]
    if not (known := next(filter(localedata.exists, names), None)):
        return {}
    locale = Locale.parse(known)
    rule = locale.ordinal_form if kind == "selectordinal" else locale.plural_form
    keys = (key for key in CATEGORIES if key == "other" or key in rule.tags)
    forms = {key: (*(n for n in SAMPLE_NUMBERS if rule(n) == key),) for key in keys}
    return {key: numbers for key, numbers in forms.items() if numbers or kind != "positional"}


class Message:
    """`forms` gives the target's forms for a kind of choice. `name` is the message's context."""

    def __init__(self, parts: Parts, forms: Callable[[Kind], Forms], name: str = "") -> None:
        self.variants: list[Variant] = []
        self._forms = forms
        self._tree = self._expanded(parts, Variant("", NO_CONTEXT._replace(name=name)), {})

    def rebuilt(self, texts: Iterable[str]) -> Parts:
        """The message with these translations of its variants."""
        rest = iter(texts)

        def filled(part: str | Choice) -> str | Choice:
            if isinstance(part, str):
                return next(rest)
            return replace(part, cases={key: [filled(own)] for key, [own] in part.cases.items()})

        return [filled(self._tree)]

    def _expanded(
        self, parts: Parts, outer: Variant, made: Mapping[object, Choice]
    ) -> str | Choice:
        """`made` has the choices round these parts, which a later one may only repeat."""
        # Only a # can show a number less its offset, so such a plural goes innermost.
        places = [(bool(own.offset), at) for at, own in enumerate(parts) if isinstance(own, Choice)]
        if not places:
            if len(self.variants) == MAX_VARIANTS:
                raise InputError(f"this message has over {MAX_VARIANTS:,} variants. Split it.")
            self.variants.append(outer._replace(text=_usual_text(parts)))
            return ""
        choice, cases = parts[at := min(places)[1]], dict[str, Parts]()
        assert isinstance(choice, Choice)
        identity = choice.argument, choice.kind, choice.offset
        forms = self._forms(choice.kind) if choice.kind in _BY_NUMBER else {}

        def having(key: str) -> Parts:
            case = choice.cases[_case(choice, key, forms.get(key))]
            return [*parts[:at], *case, *parts[at + 1 :]]

        if identity in made and {*_keys(choice, forms)} <= {*_keys(made[identity], forms)}:
            key = next(own for *which, own in outer.path[::-1] if which == [*identity[:2]])
            return self._expanded(having(key), outer, made)
        for key in _keys(choice, forms):
            inner = outer._replace(path=(*outer.path, (choice.argument, choice.kind, key)))
            if key in forms and choice.kind != "selectordinal":
                # The context has one form, so an outer plural's goes in its name.
                form = "" if outer.context.form is None else f" {outer.context.form}"
                name = outer.context.name + form
                singular, many = (_usual_text(having(own)) for own in ("=1", "other"))
                twin = many if _usual_text(having(key)) == singular else singular
                context = Context(name, [*forms].index(key), forms[key], singular)
                inner = inner._replace(context=context, twin=twin)
            else:
                name = f"{outer.context.name} {key}".lstrip()
                inner = inner._replace(context=outer.context._replace(name=name))
            cases[key] = [self._expanded(having(key), inner, {**made, identity: choice})]
        return replace(choice, cases=cases)


def takes_case(numbers: Sequence[int], own: str, other: str) -> bool:
    """Whether a form can translate a case. One that serves 21 too must show its number."""
    is_alone = len(numbers) == 1 or max(numbers, default=0) == 1
    return is_alone or (has_placeholder(own) and not lost_placeholders(other, own))


def _keys(choice: Choice, forms: Forms) -> list[str]:
    """Rails, i18next and Flutter read `zero` as 0 in any language."""
    own = (key for key in choice.cases if not forms or key not in CATEGORIES[1:])
    return [*dict.fromkeys([*own, *forms])]


def _case(choice: Choice, key: str, numbers: Sequence[int] | None) -> str:
    """The source's case that a target's case translates. `numbers` are those of a form."""
    cases = choice.cases
    other = "other" if "other" in cases else [*cases][-1]
    if numbers is None:
        return next((own for own in (key, "one" * (key == "=1")) if own in cases), other)
    if choice.kind == "selectordinal":
        return key if key in cases else other
    is_singular = 1 in numbers and 2 not in numbers
    # French counts 0 with 1, but `=1` is for 1 alone.
    for own in ("one", "=1" * (0 not in numbers)) if is_singular else (key,):
        if own in cases and takes_case(numbers, _usual_text(cases[own]), _usual_text(cases[other])):
            return own
    return other


def _usual_text(parts: Parts) -> str:
    """The text, with the default case of each choice."""
    return "".join(
        part if isinstance(part, str) else _usual_text(part.cases[_case(part, "other", None)])
        for part in parts
    )
