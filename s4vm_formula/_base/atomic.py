"""Writing a file so that a failure leaves the old one as it was."""

import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]

_DRAFT = re.compile(r"\.[0-9a-f]{32}\.part")
_ABANDONED_AFTER = 3600  # seconds with no change; a younger draft may be another process's


def new_draft(folder: Path) -> Path:
    """A hidden name to work under. Drafts that killed processes have left there are removed."""
    with suppress(OSError):  # a folder may allow writing, but not listing
        for name in filter(_DRAFT.fullmatch, os.listdir(folder)):
            _remove_if_abandoned(folder / name)
    return folder / f".{uuid.uuid4().hex}.part"


def _remove_if_abandoned(draft: Path) -> None:
    with suppress(OSError):  # it is another user's, or another process was quicker
        if time.time() - draft.lstat().st_mtime > _ABANDONED_AFTER:
            (shutil.rmtree if draft.is_dir() else os.unlink)(draft)


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(Path(path).expanduser()))  # `resolve` raises on a loop
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The folder {str(target.parent)!r} does not exist.")
    if target.exists() and not target.is_file():
        raise ValueError(f"{str(path)!r} is a folder or a device: give the name of a file.")
    draft = new_draft(target.parent)
    try:
        with draft.open("xb") as file:
            if target.exists():  # a private file must stay private
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
