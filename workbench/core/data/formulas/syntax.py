"""Parse an expression into a tree of plain data."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from workbench.core.errors import WorkbenchError
from workbench.core.phrases import listed, quoted, shortened

if TYPE_CHECKING:
    import lark

LONGEST = 5000  # characters
DEEPEST = 100  # operations inside one another
# Each function, with the fewest and the most arguments that it takes.
FUNCTIONS = {
    **dict.fromkeys(("abs", "sqrt", "log", "log10", "exp", "floor", "year", "missing"), (1, 1)),
    "round": (1, 2),
    "min": (2, 99),
    "max": (2, 99),
    "if": (3, 3),
}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")

_GRAMMAR = r"""
?start: either
?either: both | either OR both -> binary
?both: negation | both AND negation -> binary
?negation: comparison | NOT negation -> unary
?comparison: sum | sum (COMPARE sum)+ -> chain | sum [NOT] IN (OPEN | "[") list (CLOSE | END) -> among
?sum: product | sum SIGN product -> binary
?product: signed | product TIMES signed -> binary
?signed: power | SIGN signed -> unary
?power: atom | atom POWER signed -> binary
?atom: NUMBER -> number | TEXT -> text | (NAME | QUOTED) -> column | NAME OPEN list CLOSE -> call
    | OPEN either CLOSE -> bracket
list: either ("," either)*

OR.2: /or\b/i
AND.2: /and\b/i
NOT.2: /not\b/i
IN.2: /in\b/i
COMPARE: /==|!=|<>|<=|>=|[<>=≤≥≠]/
POWER.2: "**" | "^"
TIMES: /[*\/×%]/
SIGN: /[-+−]/
OPEN: "("
CLOSE: ")"
END: "]"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?/i
TEXT: /'[^']*'|"[^"]*"|‘[^’]*’|“[^”]*”/
NAME: /[^\W\d]\w*(\.\w+)*/
QUOTED: /`[^`]+`/
%ignore /\s+/
"""
_SPELLINGS = {"=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "^": "**", "×": "*", "−": "-"}
_HINTS = {
    "&": "Write 'and'.",
    "|": "Write 'or'.",
    "!": "Write 'not', or != for 'is not'.",
    ",": "Write decimals with a point.",
    **dict.fromkeys("'\"`", "It is never closed."),
}


class Node(Struct, frozen=True, omit_defaults=True):
    """One step: "number", "text" or "column" with a `value`, or an operator or function with `args`."""

    op: str
    args: tuple["Node", ...] = ()
    value: float | str | None = None
    start: int = 0  # its place in the expression
    end: int = 0
    depth: int = 1

    def walk(self) -> Iterator["Node"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    @property
    def columns(self) -> list[str]:
        """The names that it reads, each once."""
        return list(dict.fromkeys(str(node.value) for node in self.walk() if node.op == "column"))


class FormulaError(WorkbenchError):
    """A mistake in an expression, between `start` and `end`."""

    def __init__(self, text: str, start: int, end: int, problem: str) -> None:
        super().__init__(f"In {quoted(text, 80)}, at character {start + 1}: {problem}")
        self.args = text, start, end, problem
        self.text, self.start, self.end, self.problem = self.args

    def spelled(self, spell: object) -> str:
        """The message, over the expression with a mark under the place."""
        first = max(0, self.start - 60)
        marks = " " * (self.start - first) + "^" * min(max(self.end - self.start, 1), 40)
        return f"{self.message}\n  {shortened(self.text[first:], 100)}\n  {marks}"


@lru_cache(256)
def parse(text: str) -> Node:
    """The expression's tree. `a < b < c` becomes an "and", and `x not in (…)` a "not" of an "in"."""
    import lark

    if len(text) > LONGEST:
        raise FormulaError(text, LONGEST, LONGEST, f"an expression may have {LONGEST:,} characters.")
    try:
        tree: Any = _parser().parse(text)
    except lark.UnexpectedInput as error:
        raise _explained(text, error) from None
    if tree.depth > DEEPEST:
        raise FormulaError(text, 0, 0, f"more than {DEEPEST} operations are nested. Derive it in steps.")
    for call in (node for node in tree.walk() if node.value == "call" and node.args):
        _check_call(text, call)
    return tree


def _check_call(text: str, call: Node) -> None:
    end = call.start + len(call.op)
    if call.op not in FUNCTIONS:
        problem = f"there is no function {quoted(call.op)}. There are {listed(sorted(FUNCTIONS), 20)}."
        raise FormulaError(text, call.start, end, problem)
    fewest, most = FUNCTIONS[call.op]
    if not fewest <= len(call.args) <= most:
        wanted = fewest if fewest == most else f"{fewest} to {most}"
        problem = f"{call.op} takes {wanted} value{'s' * (most > 1)}, not {len(call.args)}."
        raise FormulaError(text, call.start, call.end, problem)


def _explained(text: str, error: "lark.UnexpectedInput") -> FormulaError:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        problem = "a bracket is never closed." if text.count("(") > text.count(")") else "it ends too soon."
        return FormulaError(text, len(text), len(text), problem)
    start = error.pos_in_stream or 0
    found = str(token) if token is not None else text[start]
    hint = _HINTS.get(found, "")
    if found[0].isalnum() and text[:start].rstrip()[-1:].isalnum():
        hint = "A name with spaces goes in backticks, as in `heart rate`."
    return FormulaError(
        text, start, start + len(found), f"{quoted(found)} cannot stand here. {hint}".rstrip()
    )


def _node(op: str, args: tuple[Node, ...], start: int, end: int, value: str | None = None) -> Node:
    return Node(_SPELLINGS.get(op, op.lower()), args, value, start, end, 1 + max(arg.depth for arg in args))


def _binary(left: Node, op: Any, right: Node) -> Node:
    return _node(str(op), (left, right), left.start, right.end)


class _Builder:
    """Makes a node of each rule that the parser has matched."""

    def number(self, parts: Any) -> Node:
        return Node("number", (), float(parts[0]), parts[0].start_pos, parts[0].end_pos)

    def text(self, parts: Any) -> Node:
        return Node("text", (), str(parts[0][1:-1]), parts[0].start_pos, parts[0].end_pos)

    def column(self, parts: Any) -> Node:
        return Node("column", (), str(parts[0]).strip("`"), parts[0].start_pos, parts[0].end_pos)

    def binary(self, parts: Any) -> Node:
        return _binary(*parts)

    def unary(self, parts: Any) -> Node:
        sign, operand = parts
        return _node(str(sign), (operand,), sign.start_pos, operand.end)

    def chain(self, parts: Any) -> Node:
        whole, *rest = (_binary(*parts[at : at + 3]) for at in range(0, len(parts) - 1, 2))
        for link in rest:
            whole = _binary(whole, "and", link)
        return whole

    def among(self, parts: Any) -> Node:
        subject, negated, *_, choices, close = parts
        found = _node("in", (subject, *choices), subject.start, close.end_pos)
        return _node("not", (found,), found.start, found.end) if negated else found

    def call(self, parts: Any) -> Node:
        name, _, args, close = parts
        return _node(str(name), args, name.start_pos, close.end_pos, "call")

    def bracket(self, parts: Any) -> Node:
        opening, inner, close = parts
        return Node(inner.op, inner.args, inner.value, opening.start_pos, close.end_pos, inner.depth)

    def list(self, parts: Any) -> tuple[Node, ...]:
        return tuple(parts)


@cache
def _parser() -> "lark.Lark":
    import lark

    return lark.Lark(_GRAMMAR, parser="lalr", transformer=_Builder())
