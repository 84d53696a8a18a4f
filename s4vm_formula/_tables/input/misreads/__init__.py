"""Signs that a column is not what it would be read as: the errors and warnings of messy data.

R sends its text columns here too, so that both languages have the same rules. The thresholds are
rules of thumb. None was tuned on data.
"""

from .labels import check_classes
from .numbers import numbers_of
from .predictors import check_predictor

__all__ = ["check_classes", "check_predictor", "numbers_of"]
