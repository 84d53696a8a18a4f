"""R formulas: their terms, and the calls inside the terms. Nothing here runs user code."""
