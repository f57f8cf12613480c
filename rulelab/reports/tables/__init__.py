"""The tables that compare algorithms."""
