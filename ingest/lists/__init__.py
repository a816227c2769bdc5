"""Users' own lists of circRNAs: finding the table, its columns, and what each row names."""
