"""What an alarm says of the change. This runs once for each alarm, and always on NumPy."""
