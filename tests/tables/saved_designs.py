"""A design on its way through a saved file, without a fit."""

import json

import numpy as np

from s4vm_formula._model.files.saved_design import read_design, write_design


def saved_and_read(design):
    text = json.dumps(write_design(design), default=lambda array: {"array": array.tolist()})
    return read_design(json.loads(text, object_hook=_with_arrays))


def _with_arrays(saved):
    return np.array(saved["array"]) if "array" in saved else saved
