"""Terms and a table become a matrix, and the recipe that repeats this for new rows."""
