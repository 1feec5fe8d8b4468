"""Turns optimized formulas back into SymPy expressions.

A value that is used once is written where it is used. It gets a temporary if it is used more often, or if
SymPy would otherwise rewrite it into something dearer, as it does `2*(a + b)`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from sympy import Dummy, Expr, MatrixExpr, MatrixSymbol, Piecewise, Pow, S, Symbol, exp
from sympy.core.function import Application
from sympy.logic.boolalg import Boolean

from ._guards import Skeleton
from ._opaque import OpaqueReader
from ._reader import Expression
from ._terms import KNOWN_FUNCTIONS, KNOWN_KINDS, Sum, Term, add

# SymPy recurses over expressions, so deeper ones are cut with a temporary.
DEEPEST = 12


@dataclass(slots=True, eq=False)
class Node:
    """A node of the formulas, and what is known of it while it is written."""

    operator: str
    # Which input, number or function it is.
    which: Any
    operands: "list[Use]"
    # `x + x` or `x * x`, which SymPy writes with one `x`. It has one operand.
    is_doubled: bool = False
    users: int = 0
    value: Term | Sum | None = None
    is_shared: bool = False
    # Whether a `Piecewise` tests it. Only then does a relation get a temporary.
    is_tested: bool = False


# A node, and whether it is negated. Negations are free, so they get no nodes and no temporaries.
Use = tuple[Node, bool]
# A node as the optimizer gives it: `operator`, `which`, and the places of its operands.
Row = tuple[str, Any, list[int]]


def _graph(formulas: list[Row]) -> tuple[list[Node], list[Use]]:
    nodes: list[Node] = []
    uses: list[Use] = []
    outputs: dict[int, Use] = {}
    for operator, which, places in formulas:
        operands = [uses[place] for place in places]
        if operator == "output":
            uses.append(outputs.setdefault(which, operands[0]))
        elif operator == "neg":
            uses.append((operands[0][0], not operands[0][1]))
        else:
            is_doubled = operator in ("+", "*") and operands[0] == operands[1]
            nodes.append(Node(operator, which, operands[:1] if is_doubled else operands, is_doubled))
            uses.append((nodes[-1], False))
    roots = [outputs[number] for number in range(len(outputs))]
    for root, _ in roots:
        root.users += 1
    for node in reversed(nodes):
        if node.users:
            for operand, _ in node.operands:
                operand.users += 1
    return [node for node in nodes if node.users], roots


class Writer:
    def __init__(self, reader: OpaqueReader, symbols: Iterator[Expression], ignored: set[Expression]) -> None:
        self.replacements: list[tuple[Expression, Expression]] = []
        self._reader = reader
        self._symbols = symbols
        self._taken = reader.names()
        self._ignored = ignored

    def write(self, formulas: list[Row]) -> list[Expression]:
        nodes, roots = _graph(formulas)
        if self._ignored:
            self._count_copies(nodes)
        for node in nodes:
            if node.operator == "select" or node.operator == "opaque" and isinstance(self._function(node), Skeleton):
                for operand, _ in node.operands:
                    operand.is_tested = True
        for node in nodes:
            if not node.operands:
                node.value, node.is_shared = self._leaf(node), True
            elif node.users > 1:
                node.value, node.is_shared = self._named(self._term(self._compute(node)), node.is_tested), True
            else:
                node.value = self._compute(node)
        return [self._expression(self._term(self._take(root))) for root in roots]

    def _count_copies(self, nodes: list[Node]) -> None:
        """What may have no temporary is written at each use, and so uses its operands more than once."""
        unnamed: set[Node] = set()
        for node in nodes:
            if self._is_ignored(node) or any(operand in unnamed for operand, _ in node.operands):
                unnamed.add(node)
        for node in reversed(nodes):
            if node.users > 1 and node in unnamed:
                for operand, _ in node.operands:
                    operand.users += 1

    def _is_ignored(self, node: Node) -> bool:
        if not self._ignored or node.operator != "input":
            return False
        return not self._ignored.isdisjoint(self._reader.leaves[node.which].free_symbols)

    def _function(self, node: Node) -> Callable[..., Expression]:
        if node.operator == "select":
            return _choice
        return self._reader.functions[node.which] if node.operator == "opaque" else KNOWN_FUNCTIONS[node.which]

    def _leaf(self, node: Node) -> Term:
        if node.operator == "number":
            numerator, denominator = node.which
            return Term(numerator if denominator == 1 else Fraction(numerator, denominator), {})
        leaf = self._reader.leaves[node.which]
        term = Term(1, {leaf: 1}, _is_plain(leaf), self._is_ignored(node))
        return self._named(term) if node.users > 1 and self._reader.deserves_name(leaf) else term

    def _take(self, use: Use) -> Term | Sum:
        node, is_negated = use
        value = node.value
        assert value is not None
        if node.is_shared and isinstance(value, Term):
            value = value.copy()
        return value.negate() if is_negated else value

    def _compute(self, node: Node) -> Term | Sum:
        operator = node.operator
        if operator in ("select", "opaque", "math"):
            return self._call(self._function(node), [self._term(self._take(operand)) for operand in node.operands])
        left = self._take(node.operands[0])
        if node.is_doubled:
            return self._term(left).times(Term(2, {})) if operator == "+" else self._power(self._term(left), 2)
        right = self._take(node.operands[1])
        if operator in ("+", "-"):
            left, right = self._closed(left), self._closed(right)
            return _sum(left).plus(_sum(right if operator == "+" else right.negate()))
        left, right = self._term(left), self._term(right)
        if operator == "**":
            if not right.powers and isinstance(right.coefficient, int):
                return self._power(left, right.coefficient)
            return self._call(Pow, [left, right])
        return left.times(right if operator == "*" else right.invert())

    def _closed(self, value: Term | Sum) -> Term | Sum:
        """Names a written pair. SymPy would add `(x - y) + z` in an order of its own, and lose what `x - y` keeps."""
        if isinstance(value, Term) or len(value.terms) != 2 or any(len(term.powers) > 1 for term in value.terms):
            return value
        bases = frozenset(base for term in value.terms for base in term.powers)
        return self._named(self._term(value)) if bases in self._reader.pairs else value

    def _power(self, base: Term, exponent: int) -> Term:
        # SymPy would raise each factor.
        if len(base.powers) > 1 and abs(exponent) > 1:
            base = self._named(base)
        if exponent < 0:
            base = base.invert()
        base.coefficient **= abs(exponent)
        base.powers = {factor: power * abs(exponent) for factor, power in base.powers.items() if exponent}
        return base

    def _call(self, function: Callable[..., Expression], arguments: list[Term]) -> Term:
        arguments = [self._named(argument) if argument.depth >= DEEPEST else argument for argument in arguments]
        values = [*map(self._expression, arguments)]
        result = function(*values, evaluate=False) if _stays_a_call(function, values[0]) else function(*values)
        if _was_spread(function, result):
            arguments = [self._named(argument) for argument in arguments]
            result = function(*map(self._expression, arguments))
        is_ignored = any(argument.is_ignored for argument in arguments)
        return Term(1, {result: 1}, False, is_ignored, 1 + max(argument.depth for argument in arguments))

    def _term(self, value: Term | Sum) -> Term:
        if isinstance(value, Term):
            return value
        terms = [self._protected(term) for term in value.merged()]
        if len(terms) < 2:
            return terms[0] if terms else Term(0, {})
        total = add(terms, self._reader.number)
        return self._named(total) if total.depth >= DEEPEST else total

    def _protected(self, term: Term) -> Term:
        """The same term, in a form that SymPy does not multiply out."""
        is_scaled = term.coefficient not in (1, -1) or not term.is_plain and len(term.powers) > 1
        total = term.scaled_sum() if is_scaled and not term.is_ignored else None
        if total is not None:
            del term.powers[total]
            term.powers[self._temporary(total)] = 1
        return term

    def _expression(self, term: Term) -> Expression:
        return self._protected(term).expression(self._reader.number)

    def _named(self, term: Term, is_tested: bool = False) -> Term:
        """The same value as one symbol, where it may have one and is more than an atom."""
        expression = self._expression(term)
        is_atomic = expression.is_Atom or isinstance(expression, Expr) and expression.is_symbol
        if is_atomic or not (isinstance(expression, Expr) or is_tested and isinstance(expression, Boolean)):
            return term
        if term.is_ignored:
            return Term(1, {expression: 1}, False, True, term.depth)
        symbol = self._temporary(expression)
        return Term(1, {symbol: 1}, _is_plain(symbol))

    def _temporary(self, expression: Expression) -> Expression:
        for symbol in self._symbols:
            if isinstance(symbol, Dummy) or symbol.name not in self._taken:
                break
        else:
            raise ValueError("Symbols iterator ran out of symbols.")
        name = f"{symbol.name}_{symbol.dummy_index}" if isinstance(symbol, Dummy) else symbol.name
        self._taken.add(name)
        if isinstance(expression, MatrixExpr):
            symbol = MatrixSymbol(name, *expression.shape)
        elif isinstance(expression, Expr) and not expression.is_commutative:
            symbol = (Dummy if isinstance(symbol, Dummy) else Symbol)(symbol.name, commutative=False)
        self.replacements.append((symbol, expression))
        return symbol


def _choice(condition: Expression, value: Expression, otherwise: Expression) -> Expression:
    rest = otherwise.args if isinstance(otherwise, Piecewise) else [] if otherwise is S.NaN else [(otherwise, True)]
    return Piecewise((value, condition), *rest, evaluate=False)


def _sum(value: Term | Sum) -> Sum:
    return value if isinstance(value, Sum) else Sum([value])


def _is_plain(expression: Expression) -> bool:
    return type(expression) in (Symbol, Dummy) and bool(expression.is_commutative)


def _stays_a_call(function: object, argument: Expression) -> bool:
    """Whether SymPy, after a long search, would find no other form for the call. It takes the sign out of a sine."""
    if function not in KNOWN_KINDS:
        return False
    factors = argument.args if function is exp and argument.is_Mul else [argument]
    bases = [
        factor.base if factor.is_Pow and factor.exp.is_Integer else factor
        for factor in factors
        if not factor.is_Rational
    ]
    return bool(bases) and all(type(base) is Symbol and base.assumptions0 == {"commutative": True} for base in bases)


def _was_spread(function: object, result: Expression) -> bool:
    """Whether SymPy has made a product of a call, as it turns `sqrt(2*x)` into `sqrt(2)*sqrt(x)`."""
    is_call = function is Pow or isinstance(function, type) and issubclass(function, Application)
    return bool(is_call and result.is_Mul and (len(result.args) > 2 or result.args[0] is not S.NegativeOne))
