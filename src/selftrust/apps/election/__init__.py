"""Elections: ballot files, ways to count, encrypted ballots, and a record that anyone can check."""
