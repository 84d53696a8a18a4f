"""Which requirements a Python does not meet. R asks before it imports s4vm_formula.

This runs in any Python that R may come across, so it uses only the standard library.
"""

import operator
import re
import sys
from importlib import metadata

COMPARISONS = {">=": operator.ge, "<": operator.lt}


def unmet(requirements):
    """Of requirements such as "python>=3.11" or "formulaic>=1.2,<1.3", those that do not hold."""
    return [requirement for requirement in requirements if not _is_met(requirement)]


def _is_met(requirement):
    name, bounds = re.fullmatch(r"([\w.-]+)(.*)", requirement).groups()
    try:
        version = sys.version if name == "python" else metadata.version(name)
    except metadata.PackageNotFoundError:
        return False
    return all(
        COMPARISONS[sign](_release(version), _release(bound))
        for sign, bound in re.findall(r"([<>=!~]+)([\d.]+)", bounds)
    )


def _release(version):
    numbers = [int(part) for part in re.match(r"\d+(\.\d+)*", version).group().split(".")]
    return [*numbers, 0, 0][:3]


if __name__ == "__main__":
    sys.exit(", ".join(unmet(sys.argv[1:])) or 0)
