"""The classes of warnings, by which users filter them.

A warning never stands in for a fix. It comes only if the result is right anyway, or for a risk that
the data cannot settle.
"""


class S4VMWarning(UserWarning):
    """The base of every warning of this package."""

    kind = ""  # R's condition has the class "s4vm_<kind>_warning"


class DataWarning(S4VMWarning):
    """How a table or a formula was read, where you may have meant something else."""

    kind = "data"


class DriftWarning(S4VMWarning):
    """Rows are unlike those that the model has labels for, so their answers may be wrong."""

    kind = "drift"


class FitWarning(S4VMWarning):
    """An argument had no effect, or the fit suggests a better setting."""

    kind = "fit"


class AuditWarning(S4VMWarning):
    """An audit cannot vouch for what was asked of it."""

    kind = "audit"


class SheetWarning(S4VMWarning):
    """Something about a job's sheets or its folder that loses no answer."""

    kind = "sheet"
