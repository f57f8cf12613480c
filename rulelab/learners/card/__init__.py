"""The steps by which Scorecard learns one card: teacher, rules, points."""
