"""A module for each page of the report, and the tables that several share."""
