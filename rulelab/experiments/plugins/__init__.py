"""Anyone's classifier or measure: finding its code, building it, and getting its answers."""
