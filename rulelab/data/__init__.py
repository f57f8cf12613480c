"""From files and data frames to a typed table."""
