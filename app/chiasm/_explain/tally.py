"""Counts the explanations of a whole test set."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from chiasm._explain.explanation import CAUSES, KINDS, LIMITS, Explanation
from chiasm.view.columns import columns

_COMMONEST = 5


def summary(explanations: Iterable[Explanation | None]) -> str:
    """How many there are of each kind, and the commonest causes. None is a skipped pair."""
    given = list(explanations)
    found = [explanation for explanation in given if explanation]
    tables = [
        columns(list(_kinds(found, len(given))), "<>>"),
        columns(list(_causes(found)), "<<>><"),
        columns(list(_features([e for e in found if e.kind == "model"])), "<>>"),
        columns(list(_remedies([e for e in found if e.kind != "produced"])), "<>>"),
    ]
    return "\n\n".join(table for table in tables if table)


def _kinds(found: list[Explanation], total: int) -> Iterator[tuple[str, ...]]:
    def row(name: str, count: int) -> tuple[str, ...]:
        return name, str(count), f"{count / max(total, 1):.1%}"

    for kind, name in KINDS.items():
        if (count := sum(e.kind == kind for e in found)) or kind != "overruled":
            yield row(name, count)
        blocked = Counter(tuple(e.limits) for e in found if e.kind == kind and e.limits)
        for limits, count in blocked.most_common():
            yield row(f"  only for {' and '.join(LIMITS[limit] for limit in limits)}", count)
    if total > len(found):
        yield row("skipped", total - len(found))


def _causes(found: list[Explanation]) -> Iterator[tuple[str, ...]]:
    words: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    pairs: Counter[tuple[str, str]] = Counter()
    for explanation in found:
        pairs.update(dict.fromkeys(((o.side, o.cause) for o in explanation.obstacles), 1))
        for obstacle in explanation.obstacles:
            words[obstacle.side, obstacle.cause].update(obstacle.words)
    if pairs:
        yield "side", "why words are left out", "pairs", "words", "commonest"
    for (side, cause), count in pairs.most_common():
        left_out = words[side, cause]
        commonest = " ".join(word for word, _ in left_out.most_common(_COMMONEST))
        name = "wanted" if side == "target" else side
        yield name, CAUSES[side, cause], str(count), str(left_out.total()), commonest


def _features(found: list[Explanation]) -> Iterator[tuple[str, ...]]:
    leads: dict[str, float] = defaultdict(float)
    worst: Counter[str] = Counter()
    for differences in (e.differences for e in found if e.differences):
        worst[min(differences, key=lambda d: d.lead).feature] += 1
        for difference in differences:
            leads[difference.feature] += difference.lead / len(found)
    if leads:
        yield "where the model prefers another", "mean lead", "costs most in"
    for feature in sorted(leads, key=leads.__getitem__)[:_COMMONEST]:
        yield feature, f"{leads[feature]:+.3f}", str(worst[feature])


def _remedies(wrong: list[Explanation]) -> Iterator[tuple[str, ...]]:
    if offered := [{r.kind for r in e.remedies} for e in wrong if e.remedies is not None]:
        counts = Counter[str](kind for kinds in offered for kind in kinds)
        counts["any but the correction"] = sum(bool(kinds - {"correction"}) for kinds in offered)
        yield "checked remedy", "pairs", "of the wrong"
        yield from ((kind, str(n), f"{n / len(offered):.1%}") for kind, n in sorted(counts.items()))
