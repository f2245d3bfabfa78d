"""Tells an acronym from a short word in capitals."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from chiasm.text.sentence import Sentence
from chiasm.text.style import is_upper

_LONGEST = 4


def with_acronyms(sentence: Sentence, has_seen: Callable[[Sequence[str]], bool]) -> Sentence:
    """Keeps MIT as an acronym, unless the corpus has the word mit beside the same neighbour."""
    tokens, written = list(sentence.tokens), sentence.written
    doubtful = [at for at, own in enumerate(written) if 1 < len(own) <= _LONGEST and own.isupper()]
    if not doubtful or is_upper(sentence):
        return sentence
    for at in doubtful:
        token, own = tokens[at], written[at]
        pair = [tokens[at - 1].parts[-1], token.word] if at else sentence.words[:2]
        if token.word != own and not has_seen(pair):
            tokens[at] = token._replace(word=own, parts=(own,))
    return replace(sentence, tokens=tokens)
