"""A sentence model that can be tuned without torch, and texts whose class it must learn."""

import zlib

import numpy as np
import pandas as pd

from s4vm_formula._fitting.text_tuning.network import Network, WeightChanges

FORMULA = "tone ~ text(body)"
_WIDTH, _SLOTS = 24, 512
_TONES = "glad", "angry", "bored"


def tones(n_rows=240, n_labeled=60, seed=0):
    """A table, and its true labels. A text's class is in its length, which no word shows."""
    random = np.random.default_rng(seed)
    classes = np.arange(n_rows) % len(_TONES)
    words = random.integers(100, 400, size=(n_rows, 6)).astype(str)
    body = [" ".join(row) + " " * k for row, k in zip(words, classes, strict=True)]
    truth = pd.Series(np.array(_TONES)[classes])
    return pd.DataFrame({"body": body, "tone": truth.where(truth.index < n_labeled)}), truth


class Learner(Network):
    """Its own vectors are noise. Tuned, it knows a text by its length, and a taught one by heart.

    Unless it `generalizes`, it only learns by heart. It records the texts of each lesson, and
    those that a tuned copy has read.
    """

    def __init__(self, generalizes=True):
        self.generalizes, self.lessons, self.read = generalizes, [], []

    def __call__(self, texts):
        return np.array([np.random.default_rng(_hash(t)).normal(size=_WIDTH) for t in texts])

    def learn(self, lesson, advance):
        self.lessons.append(set(lesson.texts))
        classes = np.zeros(_SLOTS + len(_TONES), np.int8)
        for text, code in zip(lesson.texts, lesson.classes, strict=True):
            classes[_hash(text) % _SLOTS] = code + 1
            classes[_SLOTS + len(text) % len(_TONES)] = (code + 1) * self.generalizes
        probe = np.zeros(_WIDTH, np.float32)
        return WeightChanges(np.array([len(classes)]), np.ones(1), classes.tobytes(), probe)

    def vectors(self, changes, texts, advance):
        self.read += texts
        classes = np.frombuffer(changes.multiples, np.int8)
        codes = [
            classes[_SLOTS + len(text) % len(_TONES)] or classes[_hash(text) % _SLOTS]
            for text in texts
        ]
        advance(len(texts))
        return (self(texts) + 8 * np.eye(_WIDTH)[codes]).astype(np.float32)


def _hash(text):
    return zlib.crc32(text.encode())
