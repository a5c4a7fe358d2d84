"""What a program will cost, from a rehearsal in memory and this machine's speed."""
