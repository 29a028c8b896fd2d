"""Measure rank elicitation, and redraw the supplement of Busa-Fekete, Hüllermeier and Szörényi (2014)."""

from experiments.elicitation import budget, counts, errors, estimates, extensions, supplement
from experiments.harness import arguments

PARTS = {
    "counts": counts.main,
    "errors": errors.main,
    "budget": budget.main,
    "extension-counts": extensions.counts,
    "extension-errors": extensions.errors,
    "estimates": estimates.main,
    "figure4": supplement.best_item,
    "figure5": supplement.elections,
    "figure6": supplement.whole_order,
    "table1": supplement.fit_table,
}

if __name__ == "__main__":
    flags = arguments(__doc__, list(PARTS))
    for part in flags.only:
        PARTS[part](flags)
