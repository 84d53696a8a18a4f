"""What the tuning asks of a sentence model. `_tables/text/torch_network.py` does it with torch."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..._base.arrays import Floats, Ints, Singles

Advance: TypeAlias = Callable[[int], None]  # is told of work done, counted in texts read
WORK_TO_LEARN = 3  # learning from a text takes as long as reading this many


class Lesson(NamedTuple):
    """Labeled texts. Each one's vector, less the `center`, is to point to its class's `head`."""

    texts: Sequence[str]
    classes: Ints
    weights: Floats
    center: Floats  # (vector columns,)
    heads: Floats  # (classes, vector columns), each of length 1
    batches: list[Ints]  # the texts of each step
    seed: int


@dataclass(frozen=True, eq=False)
class WeightChanges:
    """What a tuning adds to each tensor of weights, in one signed byte for each weight."""

    sizes: Ints  # of the tensors
    units: Floats  # for each tensor, the change that a 1 stands for
    multiples: bytes
    probe: Singles  # the tuned model's vector of a fixed text


class Network(ABC):
    """A sentence model that can be tuned. It never changes itself."""

    @abstractmethod
    def __call__(self, texts: list[str]) -> Any:
        """Its own vectors, (texts, columns)."""

    @abstractmethod
    def learn(self, lesson: Lesson, advance: Advance) -> WeightChanges: ...

    @abstractmethod
    def vectors(self, changes: WeightChanges, texts: Sequence[str], advance: Advance) -> Singles:
        """With the `changes` added to its weights, (texts, columns)."""


class HasNetwork(Protocol):
    """A sentence model that is loaded only when it is needed, and can go to another process."""

    @property
    def network(self) -> Network: ...


@dataclass(frozen=True, eq=False)
class RowTexts:
    """What a text's columns were made from."""

    cells: NDArray[np.object_]  # for each row
    model: HasNetwork
    center: Floats  # the mean of the model's vectors, each of length 1

    def take(self, rows: Ints) -> "RowTexts":
        return replace(self, cells=self.cells[rows])
