"""From publishers' files to a `Build`: read, resolve names, account for every row."""
