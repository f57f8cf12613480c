"""Where numeric columns are cut, and how a cut reads."""
