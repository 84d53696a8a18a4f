"""Every feature through every way of calling it, against a rival or in fits."""
