"""Python's messages, in the words that an R user would type."""

import re
from collections.abc import Callable

_PHRASES: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"`[a-z_]+`|\bn_labeled\b|\bp_value\b": lambda name: name[0].replace("_", "."),
    r"`model\.(\w+)`": r"`model$\1`",
    r"\btrue(,| or) false\b": r"TRUE\1 FALSE",
    r"(?<=, not )(True|False)(?=\.$)": lambda word: word[0].upper(),
    r"(?<=, not )\[(.*)\](?=\.$)": r"c(\1)",
    r"read_csv\(\.\.\., na_values=\[(.*?)\]\)": r"read.csv(..., na.strings = \1)",
    r"read_csv\(\.\.\., decimal=','\)": "read.csv(..., dec = ',')",
    r"thousands=','": "remove the thousands separators",
    r"\.astype\('category'\)": "factor()",
    r"pandas\.to_numeric": "as.numeric()",
}


def in_r_words(message: str) -> str:
    for pattern, replacement in _PHRASES.items():
        message = re.sub(pattern, replacement, message)
    return message
