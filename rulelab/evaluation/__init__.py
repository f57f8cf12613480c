"""Folds, measures, ROC analysis and significance tests."""
