"""One scikit-learn classifier per system."""
