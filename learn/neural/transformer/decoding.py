"""Scores given translations with a network, and searches for its own, in one pass.

The given translations and the beam share most of their prefixes, and each is read only once.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

from chiasm.learn.neural.transformer.advice import Gram
from chiasm.learn.neural.transformer.network import LISTED, Network, Step
from chiasm.learn.neural.transformer.pieces import MOST_PIECES, Pieces

# More prefixes at once would take much memory: each has a probability for every piece.
_MOST_TARGETS = 64
# A hypothesis that is this many nats behind the best seldom catches up.
_MARGIN = 3.0


@dataclass(frozen=True)
class Beam:
    """A hypothesis scores its log probability, `reward` for each piece, and its pieces' `gains`.

    It must begin with the pieces of `start`, and go on with the spelling `letters`.
    """

    width: int
    reward: float
    gains: Callable[[Gram], Mapping[int, float]]
    start: Gram = ()
    letters: str = ""


def decoded(
    network: Network,
    source: Sequence[int],
    pieces: Pieces,
    targets: Sequence[Gram],
    beam: Beam | None = None,
) -> dict[Gram, float]:
    """The natural log probability of each target, and of each that the beam finds.

    Targets have their ends. A finished one keeps its place in the beam, which so narrows to nothing
    (Sutskever et al. 2014). One that has not ended at three times the source's length is left out.
    Invariant: `rows` has each prefix of the current length that is in the beam or starts a target.
    """
    if len(targets) > _MOST_TARGETS:
        half, targets = len(targets) // 2, sorted(targets)
        first = decoded(network, source, pieces, targets[:half], beam)
        return first | decoded(network, source, pieces, targets[half:])
    encoded = network.encoded(source)
    past, [end] = encoded[:, :, :, :0], pieces.suffix
    for piece in pieces.prefix:
        step = network.step(encoded, past, [piece])
        past = step.past
    rows: dict[Gram, int] = {(): 0}
    log_probs: dict[Gram, float] = {(): 0.0}
    live: dict[Gram, float] = {(): 0.0} if beam else {}
    room, longest = (
        beam.width if beam else 0,
        min(3 * len(source) + 5 + len(beam.start if beam else ()), MOST_PIECES),
    )
    found: dict[Gram, float] = {}
    for length in range(1, MOST_PIECES + 2):
        if beam and live:
            longer = (
                own for item in live.items() for own in _longer(*item, rows, step, beam, pieces)
            )
            best = nlargest(room, longer) if length <= longest else []
            live = {own: score for score, own in best if score >= best[0][0] - _MARGIN}
        wanted = dict.fromkeys([*live, *(own[:length] for own in targets if len(own) >= length)])
        for own in wanted:
            log_probs[own] = log_probs[own[:-1]] + step.log_probs.item(rows[own[:-1]], own[-1])
            if own[-1] == end:
                found[own], room = log_probs[own], room - (live.pop(own, None) is not None)
        if not (going := [own for own in wanted if own[-1] != end]):
            break
        past = step.past[[rows[own[:-1]] for own in going]]
        step = network.step(encoded, past, [own[-1] for own in going])
        rows = {own: row for row, own in enumerate(going)}
    return found


def _longer(
    prefix: Gram, score: float, rows: Mapping[Gram, int], step: Step, beam: Beam, pieces: Pieces
) -> Iterable[tuple[float, Gram]]:
    """Only the likeliest pieces and the advised ones can be among the best."""
    if len(prefix) < len(beam.start):
        return [(score, beam.start[: len(prefix) + 1])]
    gains, row = beam.gains(prefix), rows[prefix]
    likeliest = step.likeliest[row].tolist()
    written = (own for own in likeliest if pieces.spellings[own].strip() or own in pieces.suffix)
    tried = [*{*written, *gains} - {pieces.unknown}]
    if beam.letters and (rest := beam.letters[len(pieces.spelled(prefix[len(beam.start) :])) :]):
        allowed = pieces.starting(rest)
        best = step.log_probs[row, allowed].argsort()[-LISTED:]
        tried = [*{*allowed[best].tolist(), *(own for own in gains if own in allowed)}]
    log_probs = step.log_probs[row, tried].tolist()
    scores = ((p + gains.get(own, 0.0), own) for p, own in zip(log_probs, tried, strict=True))
    return [
        (score + beam.reward + more, (*prefix, own)) for more, own in nlargest(beam.width, scores)
    ]
