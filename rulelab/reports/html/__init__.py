"""Reports as one self-contained HTML file: for a run, a fitted model, or subgroups."""
