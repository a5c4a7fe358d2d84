"""The mix-net as the `mix` commands run it: from files to a record on disk."""
