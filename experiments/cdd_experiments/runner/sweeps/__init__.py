"""A sweep as one result: the rows of all its jobs, and a report that compares them."""
