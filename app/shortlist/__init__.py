"""Ranking a user's own list. The list is never stored or trained on."""
