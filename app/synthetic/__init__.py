"""A generated release in the publishers' formats. Nothing in it is a real finding."""
