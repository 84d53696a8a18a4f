"""What `safety.reason` tells the user."""

from .safe.gain import Gain

GAINED = "The changed labels gain on the plain SVM whichever of the plausible separators is true."
NOT_REPRODUCED = (
    "The unlabeled rows have their safe labels, but no single SVM with this kernel reproduced "
    "them safely, so new rows get the plain SVM's answer."
)
FAILED_ON_LABELS = (
    "The method used a sample of the labeled rows, and did worse than the plain SVM on the others."
)
SVM_FAILED_ON_LABELS = (
    "The unlabeled rows have their safe labels, but the SVM that follows them did worse than the "
    "plain SVM on labels that it had not seen, so new rows get the plain SVM's answer."
)
ONE_SIDED = (
    "The plain SVM gives most rows one class, and left-out labels do not show that the others are "
    "not truly rare. `class_prior` would settle it."
)
NO_SAFE_PLANES = "No linear SVM that follows the committee gains under every plausible separator."
COMMITTEE_AGREES = "The committee agrees with the plain SVM on every row."
COMMITTEE_UNCLEAR = (
    "Where the committee differs from the plain SVM, it leads by too little for `risk_aversion`."
)
GUESSES_IMPROVED = "The changed labels gain on the guesses whichever plausible separator is true."
GUESSES_UNTESTED = "No label tests the guesses, so they all stand."
GUESSES_STAND = "The labels do not show clearly enough that another class would beat any guess."
ALL_LABELED = "There are no unlabeled rows, so the fit only learned how far to trust the guesses."


def why_no_gain(gain: Gain, bound: float = 0) -> str:
    """`bound` is the worst-case gain that changing fractions of rows would reach."""
    if any((separator == gain.baseline).all() for separator in gain.separators.T):
        return "The plain SVM is itself one of the plausible separators, so any change could lose."
    if bound > 1e-6:
        return "The gain that all plausible separators agree on is too small to change whole rows."
    return "The plausible separators disagree, so the changes would lose under at least one."
