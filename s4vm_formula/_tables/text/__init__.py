"""From texts to columns of numbers: their words, and the vectors of a sentence model."""
