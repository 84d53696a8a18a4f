"""A delivered table has a model's own labels, which must not pass for given ones."""

import re
from collections.abc import Iterable

from ..._base.arrays import Ints
from ..._base.messages import count, quoted
from ..input.table import Table


def source_columns(names: Iterable[str], response: str) -> list[str]:
    """A job puts the response's name before "source" where that name is taken."""
    pattern = re.compile(rf"({re.escape(response)}_)*source")
    return list(filter(pattern.fullmatch, names))


def check_not_inferred(table: Table, labeled: Ints, response: str) -> None:
    """`labeled` has the positions of the rows whose labels are about to count as given."""
    for name in source_columns(table.names, response):
        refuse_guesses(int(table.series(name).iloc[labeled].isin(["inferred"]).sum()), name)


def refuse_guesses(n_inferred: int, source: str) -> None:
    """For data with `n_inferred` labels that its column `source` calls "inferred"."""
    if n_inferred:
        raise ValueError(
            f"By its column {quoted(source)}, `data` has {count(n_inferred, 'label')} that a model "
            "inferred, which would count as given. Pass the data, and not the result of `table`, "
            "or blank those labels."
        )
