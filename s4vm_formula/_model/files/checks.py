"""The two checks from which the readers of saved models are built."""

from typing import Any, TypeVar

Value = TypeVar("Value")


def expect(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"Expected {what}.")


def one(kind: type[Value], value: Any) -> Value:
    """The `value`, if it has exactly that type. JSON may spell a float as a whole number."""
    value = float(value) if kind is float and type(value) is int else value
    expect(type(value) is kind, f"one {kind.__name__}")
    return value  # type: ignore[no-any-return]
