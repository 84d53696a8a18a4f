"""The fills and the time units of a model's variables, to and from R.

`r-bridge/R/exchange-variables.R` is the other end.
"""

from dataclasses import replace

from .._r.exporting import _plain_sum
from .._r.values import plain
from .._r.wire import decode, encode
from .._results.model import S4VM
from .._tables.filling import MISSING_LEVEL


def export_variables(model: S4VM) -> bytes:
    design = model._training.design
    return encode({"fills": design.fills, "units": design.units})


def with_variables(model: S4VM, message: bytes) -> S4VM:
    sent, design = decode(message), model._training.design
    fills = {}
    if isinstance(sent["fills"], dict):
        # R keeps no fill for a logical that gets a level.
        named = {n: f[0] if isinstance(f, list) else float(f[0]) for n, f in sent["fills"].items()}
        fills = {name: named.get(name, MISSING_LEVEL) for name in design.variables}
    elif sent["fills"] is not None:
        fills = dict(zip(design.variables, sent["fills"].tolist(), strict=True))
    units = plain(sent["units"])
    coding = design.coding or (_plain_sum(design.variables) if units else None)
    design = replace(design, coding=coding, fills=fills, units=units)
    return S4VM(replace(model._training, design=design), model._fit)
