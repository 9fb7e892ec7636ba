"""Folders, progress, resuming, provenance and reports: what no experiment needs to know."""
