"""The schema and the values that one stage hands to the next."""
