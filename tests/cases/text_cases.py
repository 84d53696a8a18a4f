"""Made-up tickets with known topics, and a stand-in for a sentence model."""

import zlib
from collections import Counter

import numpy as np
import pandas as pd

TOPIC_WORDS = {
    "billing": "invoice refund charged payment receipt overdue discount vat price credit",
    "delivery": "parcel courier tracking shipped warehouse address customs van late box",
    "login": "password locked username reset token browser captcha session code email",
}
FILLERS = "please help my the is was not and today again still why hello thanks we"


def tickets(n_rows=150, n_labeled=12, seed=0):
    """A table and its true topics. `topic` is known in the first rows, and `hours` is noise."""
    random = np.random.default_rng(seed)
    truth = pd.Series(np.resize(list(TOPIC_WORDS), n_rows), np.arange(n_rows) + 1000)

    def write(topic):
        words = random.choice(TOPIC_WORDS[topic].split(), 3), random.choice(FILLERS.split(), 4)
        return " ".join(random.permutation(np.concatenate(words)))

    table = pd.DataFrame(
        {
            "topic": truth.where(np.arange(n_rows) < n_labeled),
            "body": truth.map(write),
            "channel": random.choice(["mail", "phone"], n_rows),
            "hours": random.uniform(1, 9, n_rows),
        }
    )
    return table, truth


def accuracy(labels, truth):
    return float(np.mean(labels.astype(object) == truth[labels.index]))


class WordVectors:
    """Gives a text the sum of a fixed random vector for each word, and counts what it is asked."""

    def __init__(self, seed=0, synonyms=None):
        self.seed, self.synonyms, self.asked = seed, synonyms or {}, Counter()

    def __call__(self, texts):
        self.asked.update(texts)
        return [sum(map(self._vector, text.split())) for text in texts]

    def _vector(self, word):
        code = zlib.crc32(self.synonyms.get(word, word).encode())
        return np.random.default_rng([self.seed, code]).normal(size=24)
