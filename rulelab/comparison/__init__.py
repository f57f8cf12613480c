"""Tests between algorithms, over folds and over data sets."""
