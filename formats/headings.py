"""Finds a table's row of headings, and by it the columns of the source and the target."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, pairwise

from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of
from chiasm.formats.spreadsheet import Row
from chiasm.text.language_tags import is_major, matching_sides, named_language, same_language
from chiasm.text.languages import Languages

_TEXT = r"(?:text|sentence|segment|string|phrase|term|word)s?"
_ROLES = [
    re.compile(rf"(?i)(?:{names})[ _-]?(?P<noun>\w*)(?: ?[(\[:] ?(?P<language>.+?)[)\]]?)?")
    for names in (r"source|src|original|(?:terms?|text)\b", "target|tgt|trg|translation")
]
# "English text" and "sentence_en" name a language too.
_AROUND_LANGUAGE = re.compile(rf"(?i)^{_TEXT}[ _.]|[ _.](?:{_TEXT}|translations?)$|:$")
_NUMBER = re.compile(r"[\W\d]+")
_NUMBER_OR_KEY = re.compile(rf"{_NUMBER.pattern}|(?a:(?=.*\d)[\w.:#/-]+)")
_SIDE = re.compile(rf"(?i)(?:(source|src|original)|target|tgt|trg|translation)(?:[ _-]?{_TEXT})?")
_KEY = re.compile(r"(?i)(?:\w+[ _])?id|key|index|row|line|n[or]\.?|#")
# A title has at most this many rows of several cells.
_TITLE_ROWS = 5
_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Column:
    index: int
    language: str | None = None


def two_columns(
    rows: list[Row], path: StrPath, wanted: Languages, *, may_guess: bool = False
) -> tuple[list[tuple[str, str]], Languages]:
    """Returns a pair for each row, and the headings' languages. The header row's pair is empty.

    If more than two columns fit, `may_guess` takes the first ones. Otherwise that is an error.
    """
    headings: Row = []
    start, source, target = 0, Column(0), Column(1)
    wide = (number for number, row in enumerate(rows) if sum(map(bool, row)) > 1)
    for rank, number in enumerate(islice(wide, _TITLE_ROWS + 1)):
        where = f"{name_of(path)}:{number + 1}"
        body = list(islice(filter(None, islice(rows, number + 1, None)), _SAMPLE_ROWS))
        follows_pair = rank > 0 and len(rows[number - 1]) == len(rows[number])
        candidate = _HeaderRow(rows[number], body, wanted, where, may_guess, follows_pair)
        is_first_pair = rank == 0 and len(rows[number]) == 2
        if is_first_pair:
            candidate.require_no_keys()
        if chosen := candidate.chosen() or (candidate.by_one_side() if is_first_pair else None):
            start, headings, (source, target) = number + 1, rows[number], chosen
            log.info(
                f"{where}: read as headings, from {headings[source.index]} to "
                f"{headings[target.index]}." + " The lines above are a title." * any(rows[:number])
            )
            break
    if not headings:
        _require_text(rows, path)
    pairs, width = [("", "")] * start, len(headings) or 2
    for number, row in enumerate(rows[start:], start + 1):
        if len(row) > width:
            raise InputError(
                f"{name_of(path)}:{number}: this line has {len(row)} columns, not {width}. Put a "
                "cell that holds the separator in double quotes. To have other columns ignored, "
                "start with a heading for each, such as: id, source, target, note."
            )
        # Files that were joined repeat their headings.
        cells = [""] * width if row == headings else row + [""] * width
        pairs.append((cells[source.index], cells[target.index]))
    return pairs, (source.language, target.language)


def _require_text(rows: list[Row], path: StrPath) -> None:
    """Refuses a first column that numbers the rows. Numbers to translate do not count up by one."""
    numbers = [int(row[0]) for row in rows[:_SAMPLE_ROWS] if row[1:] and row[0].isdecimal()]
    is_counting = _mostly(later == earlier + 1 for earlier, later in pairwise(numbers))
    if (
        len(numbers) > _TITLE_ROWS
        and is_counting
        and _mostly(" " in row[-1] for row in rows if row)
    ):
        raise InputError(
            f"{name_of(path)}: its first column holds row numbers, not a language. Give a column "
            "of sentences and one of their translations, and head them source and target."
        )


@dataclass(frozen=True)
class _HeaderRow:
    """A row that may be headings.

    `body` is a sample of the rows below it. With `follows_pair`, the row above may be data.
    """

    cells: Row
    body: list[Row]
    wanted: Languages
    where: str
    may_guess: bool
    follows_pair: bool

    def chosen(self) -> tuple[Column, Column] | None:
        """The source's column and the target's, or None if the row is not headings."""
        source, target = map(self._role_columns, _ROLES)
        if source and target:
            first, second = self._one_of(source), self._one_of(target)
            if first.language and second.language and first.language != second.language:
                return self._by_language([first, second])
            return first, second
        named = self._language_columns()
        texts = [column for column in named if not self._holds_numbers(column.index)]
        if len(texts) > 1:
            # In "id, en, translation", the first column may hold keys or Indonesian.
            if target and self._may_be_keys(texts[0]) and self._is_prose(texts[1]):
                self._one_of([*texts, *target])
            return None if self._may_be_words(texts) else self._by_language(texts)
        if texts and (source or target):
            return self._one_of(source or texts), self._one_of(target or texts)
        # A row that heads a column of numbers and a language is headings, whatever else it has.
        others = [n for n in range(len(self.cells)) if not self._holds_numbers(n)]
        if texts and len(others) == 2 < len(self.cells) and not any(map(str.isdigit, self.cells)):
            first, second = (texts[0] if n == texts[0].index else Column(n) for n in others)
            is_reversed = self._is_wanted(first, [1]) or self._is_wanted(second, [0])
            return (second, first) if is_reversed else (first, second)
        if len(named) > 1 and not self.follows_pair:
            numbers = " and ".join(self.cells[c.index] for c in named if c not in texts)
            raise InputError(
                f"{self.where}: the column {numbers} holds numbers, not a language. "
                "Head the two columns to read source and target."
            )
        return None

    def by_one_side(self) -> tuple[Column, Column] | None:
        """Finds the columns by one heading of two, as in "Original;Übersetzung"."""
        sides = {n: found for n, cell in enumerate(self.cells) if (found := _SIDE.fullmatch(cell))}
        if not sides:
            return None
        if not any(self._is_prose(Column(index)) for index in (0, 1)):
            log.warning(
                f"{self.where}: {' and '.join(self.cells)} are read as a pair of words. If they "
                "are headings, call them source and target."
            )
            return None
        index, found = sides.popitem()
        source = index if found[1] else 1 - index
        return Column(source), Column(1 - source)

    def require_no_keys(self) -> None:
        """Refuses two columns such as "id,text", which hold only one language."""
        for index, cell in enumerate(self.cells):
            are_keys = _mostly(bool(_NUMBER_OR_KEY.fullmatch(v)) for v in self._values(index))
            if are_keys and _KEY.fullmatch(cell):
                raise InputError(
                    f"{self.where}: the column {cell} holds numbers or keys, not a language. "
                    "Give a column of sentences and one of translations, headed source and target."
                )

    def _values(self, index: int) -> list[str]:
        return [row[index] for row in self.body if index < len(row) and row[index]]

    def _holds_numbers(self, index: int) -> bool:
        """Whether a column is numeric. In a table of three or more, keys such as s12 count too."""
        pattern = _NUMBER_OR_KEY if len(self.cells) > 2 else _NUMBER
        return _mostly(bool(pattern.fullmatch(value)) for value in self._values(index))

    def _is_prose(self, column: Column) -> bool:
        return _mostly(" " in value for value in self._values(column.index))

    def _is_wanted(self, column: Column, sides: Iterable[int] = (0, 1)) -> bool:
        return any(same_language(column.language or "", self.wanted[side] or "") for side in sides)

    def _role_columns(self, role: re.Pattern[str]) -> list[Column]:
        """`Source` or `Source text` beats `Source file`, which beats `Source language`."""
        ranked: dict[int, list[Column]] = {}
        language = None
        for index, cell in enumerate(self.cells):
            if found := role.fullmatch(cell):
                rank = 0 if re.fullmatch(f"(?i)({_TEXT})?", found["noun"]) else 1
                if found["noun"].lower().startswith(("lang", "locale")):
                    rank, language = 2, self._listed_language(index)
                column = Column(index, named_language(found["language"] or ""))
                ranked.setdefault(rank, []).append(column)
        return (
            [Column(c.index, c.language or language) for c in ranked[min(ranked)]] if ranked else []
        )

    def _listed_language(self, index: int) -> str | None:
        """The language that a column such as `Source language` gives in each row."""
        tags = list(dict.fromkeys(map(named_language, self._values(index))))
        if not tags or not all(tags):
            return None
        if not all(same_language(tags[0] or "", tag or "") for tag in tags):
            raise InputError(
                f"{self.where}: the column {self.cells[index]} names several languages. "
                "Keep the rows of one language pair, all in one direction."
            )
        return tags[0]

    def _language_columns(self) -> list[Column]:
        """The first column of each language.

        Many words are also a three-letter code or a small language's name. Those count only if
        they are wanted, or if the row lacks two clearer languages.
        """
        clear, unclear = {}, {}
        for index, cell in reversed(list(enumerate(self.cells))):
            name = _AROUND_LANGUAGE.sub("", cell)
            if tag := named_language(name):
                column, is_code = Column(index, tag), len(name) == 3 and name.isascii()
                if self._is_wanted(column) or (is_major(tag) and not is_code):
                    clear[tag] = column
                elif is_major(tag) or not is_code:
                    unclear[tag] = column
        if sum(not self._holds_numbers(column.index) for column in clear.values()) < 2:
            clear = unclear | clear
        columns = sorted(clear.values(), key=lambda column: column.index)
        is_known = any(map(is_major, clear)) or any(map(self._is_wanted, columns))
        return columns if is_known else []

    def _may_be_keys(self, column: Column) -> bool:
        values = self._values(column.index)
        return not self._is_wanted(column) and all(v.isascii() and " " not in v for v in values)

    def _may_be_words(self, columns: list[Column]) -> bool:
        """A pair such as "cat, kat", "it, es" or "even, male" looks like two languages."""
        if len(self.cells) > 2 or all(map(self._is_wanted, columns)):
            return False
        is_word_list = not any(map(self._is_prose, columns))
        if (longest := max(map(len, self.cells))) > 3:
            return is_word_list and not all(is_major(c.language or "") for c in columns)
        # Two-letter codes in the first row are the usual headings.
        is_in_doubt = self.follows_pair or longest == 3
        return is_in_doubt and (is_word_list or any(map(str.istitle, self.cells)))

    def _one_of(self, columns: list[Column]) -> Column:
        if len(columns) > 1 and not self.may_guess:
            *names, last = (self.cells[column.index] for column in columns)
            raise InputError(
                f"{self.where}: it is unclear which of {', '.join(names)} and {last} to read. "
                "Head only one column source, and one target."
            )
        return columns[0]

    def _by_language(self, columns: list[Column]) -> tuple[Column, Column]:
        """Picks the columns by language. A side with none takes the first column left."""
        by_tag = {column.language or "": column for column in columns}
        named = f"{self.where}: these headings name {', '.join(by_tag)}"
        sides = [tags[:1] for tags in matching_sides(list(by_tag), *self.wanted, self.where)]
        spare = [tag for tag in by_tag if [tag] not in sides]
        if 0 < sides.count([]) < len(spare) and not self.may_guess:
            raise InputError(
                f"{named}. Choose two by `train`'s --source-lang and --target-lang, or remove the "
                "others."
            )
        source, target = (tags[0] if tags else spare.pop(0) for tags in sides)
        if absent := [w for w, tags in zip(self.wanted, sides, strict=True) if w and not tags]:
            log.warning(
                f"{named}, but not {' or '.join(absent)}. "
                f"Reading from {source} to {target}; check that it is the right file."
            )
        return by_tag[source], by_tag[target]


def _mostly(facts: Iterable[bool]) -> bool:
    return sum(1 if fact else -1 for fact in facts) > 0
