"""What deployed auctions and elections have in common: definitions, servers and their clients."""
