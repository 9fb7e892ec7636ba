"""The paper's tables and figures, each with the searches that belong to it."""
