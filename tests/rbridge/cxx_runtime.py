"""A pytest plugin that loads conda's C++ runtime before NumPy can load the system's.

A process has only one, and an R from conda-forge cannot be embedded on an older one.
"""

import ctypes
import os
import shutil
from pathlib import Path

if rscript := shutil.which(os.environ.get("S4VM_RSCRIPT") or "Rscript"):
    prefix = Path(rscript).parents[1]
    if (prefix / "conda-meta").is_dir() and (runtime := prefix / "lib/libstdc++.so.6").exists():
        ctypes.CDLL(str(runtime))
