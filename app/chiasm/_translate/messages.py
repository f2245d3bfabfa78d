"""Translates a string that has plurals or selections, one whole sentence at a time."""

from collections.abc import Callable
from functools import partial

from chiasm._translate.sentences import joined
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError
from chiasm.decoder.segment import Segment
from chiasm.formats.messages.choices import Message, Variant, forms_in
from chiasm.formats.messages.strings import spelled


def translated_message(
    line: Segment, language: str | None, translate: Callable[[Variant], Translation]
) -> Translation | None:
    """None if the line is no such message. Its tree has each sentence's under one root.

    A message that cannot be read or rebuilt is copied, with a warning and no tree.
    """
    if not line.sentence or line.is_variant or line.medium == "page" or line.wanted is not None:
        return None
    text = line.markup.written() if line.markup else line.sentence.text
    try:
        if not (own := spelled(text)):
            return None
        message = Message(own.parts, partial(forms_in, language), line.context.name)
        found = [*map(translate, message.variants)]
        written = own.written(message.rebuilt(sentence.text for sentence in found))
    except InputError as error:
        return Translation(text, warnings=[f"Left untranslated: {error}"])
    if not (parsed := [sentence for sentence in found if sentence.derivation]):
        return Translation(text)
    score, features, root = joined(parsed)
    return Translation(
        written,
        score,
        features,
        root,
        _sentences=found,
        warnings=[*dict.fromkeys(warning for own in found for warning in own.warnings)],
        matches=[match for sentence in found for match in sentence.matches],
    )
