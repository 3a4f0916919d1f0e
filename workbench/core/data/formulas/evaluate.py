"""Work an expression out for every row. A gap gives a gap, unless `and`, `or` or `if` can do without it."""

import difflib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, NoReturn

import numpy as np
import pandas as pd

from workbench.core.arrays import Floats
from workbench.core.data.cells import cell_text, parse_number, spelling_key
from workbench.core.data.column import GAP, Column
from workbench.core.data.formulas.dates import DAY, EPOCH, days_since_1970
from workbench.core.data.formulas.names import column_name
from workbench.core.data.formulas.syntax import COMPARISONS, FormulaError, Node, parse
from workbench.core.data.positive import NO, YES
from workbench.core.phrases import plain_words, quoted

_NUMERIC: dict[str, Callable[..., Any]] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "%": np.mod, "**": np.power},
    **{"abs": np.abs, "sqrt": np.sqrt, "log": np.log, "log10": np.log10, "exp": np.exp, "floor": np.floor},
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "round": lambda x, digits=0.0: np.sign(x) * np.floor(np.abs(x) * 10**digits + 0.5) / 10**digits,
}
_COMPARE = dict(
    zip(
        COMPARISONS,
        (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal),
        strict=True,
    )
)


@dataclass(frozen=True, eq=False)
class Values:
    """A value for each row, or one for all, with NaN for a gap.

    A truth is 1 or 0, a date counts days from 1970, and a text is a position in `labels`.
    """

    kind: Literal["number", "truth", "date", "text"]
    data: Floats
    labels: tuple[str, ...] = ()

    @classmethod
    def of_column(cls, column: Column) -> "Values":
        if column.is_number:
            return cls("number", column.numbers)
        return cls("text", np.where(column.codes == GAP, np.nan, column.codes), column.labels)

    @classmethod
    def of_dates(cls, series: pd.Series) -> "Values":
        """Dates, or durations as numbers of days."""
        if series.dtype.kind == "m":
            return cls("number", series.to_numpy() / DAY)
        return cls("date", (series.dt.tz_localize(None).to_numpy() - EPOCH) / DAY)

    @classmethod
    def of_text(cls, text: str) -> "Values":
        return cls("text", np.zeros(1), (text,))

    def recoded(self, table: list[float]) -> Floats:
        """For each row of a text, its label's entry in the table."""
        return np.array([*table, np.nan])[np.nan_to_num(self.data, nan=GAP).astype(np.intp)]

    def array(self, rows: int) -> Any:
        """The values as a column of a table holds them."""
        data = np.broadcast_to(self.data, rows)
        if self.kind == "number":
            return data.copy()
        if self.kind == "date":
            return EPOCH + np.round(np.where(np.abs(data) < 1e6, data, np.nan) * 86400).astype("m8[s]")
        labels = ("no", "yes") if self.kind == "truth" else self.labels
        return pd.Categorical.from_codes(
            np.nan_to_num(data, nan=GAP).astype(np.intp), pd.Index(labels, "str")
        )


def evaluate(
    text: str,
    names: Collection[str],
    read: Callable[[str], Values],
    *,
    strict: bool = True,
    part: Node | None = None,
) -> Values:
    """The values of the expression, or of a `part` of it. `read` gives those of a column in `names`.

    Unless `strict`, a label that will not do is a gap: new patients' cells must not stop a whole table.
    """
    with np.errstate(all="ignore"):
        return _Evaluation(text, names, read, strict).values(part or parse(text))


def condition(text: str, part: Node, names: Collection[str], read: Callable[[str], Values]) -> Floats:
    """1 where this part of the expression holds, 0 where it does not, and NaN where that is not known."""
    with np.errstate(all="ignore"):
        return _Evaluation(text, names, read, True).truth(part)


def _number_in(label: str) -> float:
    number, word = parse_number(label), plain_words(label)
    if number is not None:
        return number
    return 1.0 if word in YES and word != "1" else 0.0 if word in NO and word != "0" else np.nan


@dataclass(frozen=True)
class _Evaluation:
    text: str
    names: Collection[str]
    read: Callable[[str], Values]
    strict: bool

    def fail(self, node: Node, problem: str) -> NoReturn:
        raise FormulaError(self.text, node.start, node.end, f"{self.text[node.start : node.end]} {problem}")

    def values(self, node: Node) -> Values:
        op, args = node.op, node.args
        if op == "number":
            return Values("number", np.array([node.value], np.float64))
        if op == "text":
            return Values.of_text(str(node.value))
        if op == "column":
            name = column_name(self.text, node, self.names)
            return self.read(name) if name else Values("truth", np.array([_number_in(str(node.value))]))
        if op == "missing":
            return Values("truth", np.isnan(self.values(args[0]).data) * 1.0)
        if op == "not":
            return Values("truth", 1 - self.truth(args[0]))
        if op in ("and", "or"):
            left, right = map(self.truth, args)
            decisive = float(op == "or")
            both = np.where(np.isnan(left + right), np.nan, 1 - decisive)
            return Values("truth", np.where((left == decisive) | (right == decisive), decisive, both))
        if op == "in":
            return Values("truth", self.among(args[0], args[1:]))
        if op in ("==", "!="):
            same = self.among(*((args[1], args[:1]) if args[0].op == "text" else (args[0], args[1:])))
            return Values("truth", same if op == "==" else 1 - same)
        if op in COMPARISONS:
            return Values("truth", self.compare(op, node, *map(self.quantity, args)))
        return self.choose(node) if op == "if" else self.calculate(node)

    def quantity(self, node: Node, values: Values | None = None) -> Values:
        """Numbers, truths or dates. Labels pass for them where they read as such."""
        values = values or self.values(node)
        if values.kind != "text":
            return values
        dates = [days_since_1970(label) for label in values.labels]
        is_date = not np.isnan(dates).all()
        table = dates if is_date else [_number_in(label) for label in values.labels]
        if self.strict and np.isnan(table).any():
            self.fail(node, "is text, where a number or a date such as '2024-03-25' is needed.")
        return Values("date" if is_date else "number", values.recoded(table))

    def truth(self, node: Node) -> Floats:
        data = self.quantity(node).data
        odd = (data != 0) & (data != 1) & ~np.isnan(data)
        if self.strict and odd.any():
            self.fail(node, "is not a yes or a no. Compare it with something.")
        return np.where(odd, np.nan, data)

    def compare(self, op: str, node: Node, left: Values, right: Values) -> Floats:
        if self.strict and (left.kind == "date") != (right.kind == "date"):
            self.fail(node, "compares a date with a number. Write a date in quotes, as '2024-03-25'.")
        return np.where(np.isnan(left.data + right.data), np.nan, _COMPARE[op](left.data, right.data))

    def among(self, subject: Node, choices: tuple[Node, ...]) -> Floats:
        """Whether the subject equals any of the choices."""
        ours = self.values(subject)
        found = reduce(np.fmax, (self.equal(subject, ours, choice) for choice in choices))
        typed = all(choice.op == "text" for choice in choices) and subject.op == "column"
        if self.strict and typed and ours.kind == "text" and not np.nansum(found):
            close = difflib.get_close_matches(str(choices[0].value), ours.labels[:1000], 1)
            hint = f" Did you mean {quoted(close[0])}?" if close else ""
            self.fail(choices[0], f"is no value of {quoted(str(subject.value))}.{hint}")
        return found

    def equal(self, subject: Node, ours: Values, choice: Node) -> Floats:
        theirs = self.values(choice)
        if (
            ours.kind == "text"
            and choice.op == "number"
            and np.isnan(list(map(_number_in, ours.labels))).any()
        ):
            theirs = Values.of_text(cell_text(choice.value))  # a stage 3 beside a stage 4a
        if ours.kind != "text" or theirs.kind != "text":
            return self.compare("==", choice, self.quantity(subject, ours), self.quantity(choice, theirs))
        # Labels that differ only in case are one, unless the column itself keeps them apart.
        loose = len(set(map(spelling_key, ours.labels))) == len(ours.labels)
        keys: dict[str, float] = {}
        left, right = (
            each.recoded([keys.setdefault(spelling_key(t) if loose else t, len(keys)) for t in each.labels])
            for each in (ours, theirs)
        )
        return np.where(np.isnan(left + right), np.nan, left == right)

    def choose(self, node: Node) -> Values:
        test, (first, second) = self.truth(node.args[0]), map(self.values, node.args[1:])
        labels = tuple(dict.fromkeys((*first.labels, *second.labels)))
        if first.kind == second.kind == "text":
            place = {label: float(at) for at, label in enumerate(labels)}
            second = Values("text", second.recoded([place[label] for label in second.labels]))
        else:
            first, second = self.quantity(node.args[1], first), self.quantity(node.args[2], second)
        data = np.where(np.isnan(test), np.nan, np.where(test == 1, first.data, second.data))
        return Values(first.kind if first.kind == second.kind else "number", data, labels)

    def calculate(self, node: Node) -> Values:
        op, args = node.op, [self.quantity(arg) for arg in node.args]
        data, dates = [arg.data for arg in args], [arg.kind == "date" for arg in args]
        if op == "year":
            if self.strict and not dates[0]:
                self.fail(node.args[0], "is not a date.")
            days = Values("date", data[0]).array(len(data[0]))
            return Values(
                "number", np.where(np.isnat(days), np.nan, days.astype("M8[Y]").astype(float) + 1970)
            )
        is_date = (op, dates) in (("+", [True, False]), ("+", [False, True]), ("-", [True, False]))
        is_date |= op in ("min", "max") and all(dates)
        if self.strict and any(dates) and not is_date and (op, dates) != ("-", [True, True]):
            self.fail(node, "cannot be done with a date. One date less another gives days.")
        result = _NUMERIC[op](*([np.zeros(1)] if op in "+-" and len(data) == 1 else []), *data)
        known = np.isfinite(result) & ~np.isnan(sum(data))
        return Values("date" if is_date else "number", np.where(known, result + 0.0, np.nan))
