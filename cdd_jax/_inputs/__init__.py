"""From the tables and options that users pass to checked arrays."""
