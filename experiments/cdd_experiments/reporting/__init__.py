"""Rates, scores, tables and figure styles that several reports share."""
