"""Fits of the models: making, grading, publishing and keeping them."""
