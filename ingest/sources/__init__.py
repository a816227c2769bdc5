"""One module to a publisher. Sources read; they resolve nothing."""
