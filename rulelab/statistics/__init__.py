"""Statistics of plain arrays, which know nothing of rules or tables."""
