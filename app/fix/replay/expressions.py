"""Evaluates GitHub's `${{ }}` expressions, in which values may be unknown or deferred."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress

from app.fix.replay import values
from app.fix.replay.values import MAX_CHARS, UNKNOWN, is_known, is_true, to_text

Contexts = Mapping[str, object]

_NUMBER = re.compile(r"[-+]?\.?\d(?:[eE][-+]|[\w.])*")
_TOKEN = re.compile(rf"'(?:[^']|'')*'|{_NUMBER.pattern}|[A-Za-z_][\w-]*|[=!<>]=|&&|\|\||\S")
_BODY = re.compile(r"(?>(?:'[^']*'|[^'}]|\}(?!\}))*)\}\}")
_PRECEDENCE = {"||": 1, "&&": 2, "==": 3, "!=": 3, "<": 4, "<=": 4, ">": 4, ">=": 4}
_CONSTANTS = {"true": True, "false": False, "null": None, "NaN": math.nan, "Infinity": math.inf}


def evaluate_condition(condition: str, contexts: Contexts) -> bool | None:
    """Whether an `if:` lets its step run, or None if that is not known."""
    if len(split(condition)) > 1:
        value = resolve(condition.strip(), contexts)
    else:
        value = _evaluate(condition, contexts)
    return is_true(value) if is_known(value) else None


def resolve(value: object, contexts: Contexts) -> object:
    """Fills in a YAML value. A text that is one whole expression keeps that expression's type."""
    if isinstance(value, dict):
        return {key: resolve(item, contexts) for key, item in value.items()}
    if isinstance(value, list):
        return [resolve(item, contexts) for item in value]
    if not isinstance(value, str):
        return value
    parts = split(value)
    if len(parts) == 3 and not parts[0] and not parts[2]:
        return _evaluate(parts[1], contexts)
    filled = fill(value, contexts)
    return UNKNOWN if filled is None else filled


def fill(template: str, contexts: Contexts) -> str | None:
    """The text with its expressions filled in, or None where one is unknown."""
    texts = (
        to_text(_evaluate(part, contexts)) if index % 2 else part
        for index, part in enumerate(split(template))
    )
    with suppress(TypeError, ValueError):
        return values.joined(texts)
    return None


def split(template: str) -> list[str]:
    """Splits into plain text, at the even indexes, and expressions, at the odd ones."""
    parts, position = [], 0
    while (start := template.find("${{", position)) >= 0:
        if not (body := _BODY.match(template, start + 3)):
            break
        parts += [template[position:start], body[0][:-2]]
        position = body.end()
    return [*parts, template[position:]]


def _evaluate(expression: str, contexts: Contexts) -> object:
    """The expression's value, or UNKNOWN if it is invalid."""
    with suppress(ValueError, IndexError, RecursionError):
        return _Parser(expression, contexts).until("")
    return UNKNOWN


class _Parser:
    """Evaluates as it parses: expressions have no effects, so nothing needs to be skipped."""

    def __init__(self, expression: str, contexts: Contexts) -> None:
        self._tokens = ["", *reversed(_TOKEN.findall(expression[:MAX_CHARS]))]
        self._contexts = contexts

    def until(self, closing: str) -> object:
        """Evaluates up to the closing token, which is empty at the expression's end."""
        value = self._binary(1)
        self._expect(closing)
        return value

    def _accept(self, token: str) -> bool:
        if found := self._tokens[-1] == token:
            self._tokens.pop()
        return found

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise ValueError(f"expected {token}")

    def _binary(self, least: int) -> object:
        left = self._unary()
        while (precedence := _PRECEDENCE.get(self._tokens[-1], 0)) >= least:
            left = _combine(left, self._tokens.pop(), self._binary(precedence + 1))
        return left

    def _unary(self) -> object:
        if self._accept("!"):
            operand = self._unary()
            return not is_true(operand) if is_known(operand) else UNKNOWN
        value = self._atom()
        while self._tokens[-1] in (".", "["):
            value = self._member_of(value)
        return value

    def _member_of(self, value: object) -> object:
        in_brackets = self._tokens.pop() == "["
        if self._accept("*"):
            value = values.members(value)
        else:
            value = values.member(value, self._binary(1) if in_brackets else self._tokens.pop())
        if in_brackets:
            self._expect("]")
        return value

    def _atom(self) -> object:
        token = self._tokens.pop()
        if token == "(":
            return self.until(")")
        if token[0] == "'":
            return token[1:-1].replace("''", "'")
        if _NUMBER.match(token):
            return values.to_number(token)
        if self._accept("("):
            return self._call(token.lower())
        return _CONSTANTS.get(token, self._contexts.get(token.lower(), UNKNOWN))

    def _call(self, name: str) -> object:
        arguments = []
        while not self._accept(")"):
            arguments.append(self._binary(1))
            self._accept(",")
        # GitHub would skip the call in `inputs.list && fromJSON(inputs.list)`, so it cannot fail.
        with suppress(TypeError, ValueError, IndexError):
            return values.call(name, arguments)
        return UNKNOWN


def _combine(left: object, symbol: str, right: object) -> object:
    if symbol in values.COMPARISONS:
        return values.compare(left, symbol, right)
    if not is_known(left):
        return False if symbol == "&&" and right is False else UNKNOWN
    if symbol == "&&":
        return right if is_true(left) else left
    return left if is_true(left) else right
