"""Conditions, rules, and the models made of them."""
