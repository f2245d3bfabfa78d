"""The loop: damage a file, use it, and keep it to damage further if it ended in a new way."""

import re
from random import Random

from chiasm import InputError

from .mutation import damaged

_LARGEST_KEPT = 20_000


def runs(target, seed):
    """Yields for ever whether each file was accepted. Any fault but an InputError is raised."""
    random, pool, endings = Random(seed), list(target.seeds), set()
    while True:
        content = damaged(random.choice(random.choice([pool, target.seeds])), random)
        refusal = attempt(target, content)
        ending = refusal and " ".join(re.findall(r"(?<= )[a-z]+(?= )", refusal)[:12])
        is_new = ending not in endings or (refusal is None and random.random() < 0.1)
        if is_new and len(content) < _LARGEST_KEPT:
            endings.add(ending)
            pool.append(content)
        yield refusal is None


def attempt(target, content):
    """The message that refuses this content, or None."""
    target.path.unlink(missing_ok=True)  # The last one may still be mapped.
    target.path.write_bytes(content)
    try:
        target.use()
    except InputError as error:
        return str(error)
    return None
