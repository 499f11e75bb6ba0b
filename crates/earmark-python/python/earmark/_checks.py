"""Arguments of the wrong type, named before the compiled part would name its own fields."""

from numbers import Integral
from typing import TypeVar

from ._errors import UsageError

T = TypeVar("T")


def whole(name: str, value: object, least: int, most: int = 2**63 - 1) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        bounds = f"from {least} up" if most == 2**63 - 1 else f"from {least} to {most}"
        raise UsageError(f"expected {name} to be a whole number {bounds}, found {value!r}")
    return int(value)


def instance(value: object, kind: type[T], expected: str) -> T:
    if not isinstance(value, kind):
        raise UsageError(f"expected {expected}, found {type(value).__name__}")
    return value
