"""What Figs. 4 and 6 and the search for the selector's defaults have in common."""
