"""Every fault of a table in one error, so that one run shows them all."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ..._base.messages import Message

Key = TypeVar("Key")
Result = TypeVar("Result")

_MOST_FAULTS = 20


class Faults(dict[str, Exception]):
    """`with faults:` notes a refusal and goes on after the block. `refuse()` raises them all.

    The keys are the errors' messages, so that a fault that is found twice is named once.
    """

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        if not isinstance(error, ValueError | TypeError):
            return False
        self.update(getattr(error, "faults", {str(error): error}))
        if len(self) > _MOST_FAULTS:
            self.refuse()
        return True

    def refuse(self) -> None:
        errors = list(self.values())[:_MOST_FAULTS]
        if len(errors) > 1:
            opening = f"The data have {'over ' * (len(self) > len(errors))}{len(errors)} faults:"
            message = Message(opening, *(Message("\n- ", error.args[0]) for error in errors))
            joint = (TypeError if isinstance(errors[0], TypeError) else ValueError)(message)
            vars(joint)["faults"] = dict(self)  # so that an outer `Faults` lists them one by one
            raise joint from None
        if errors:
            raise errors[0] from None


def for_each(read: Callable[[Key], Result], keys: Iterable[Key]) -> dict[Key, Result]:
    """`read` of each key. If some are refused, one error names them all."""
    faults, results = Faults(), {}
    for key in keys:
        with faults:
            results[key] = read(key)
    faults.refuse()
    return results
