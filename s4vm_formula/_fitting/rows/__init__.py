"""The rows as arrays: their scaling, and which of them are wild."""
