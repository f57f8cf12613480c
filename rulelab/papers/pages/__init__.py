"""A module for each page of the report, and the blocks that they share."""
