"""Detecting drift in a stream of rows."""
