"""Tables, CSV and HTML, in which the user's own text stays text."""
