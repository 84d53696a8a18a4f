"""Any container becomes one table, once."""
