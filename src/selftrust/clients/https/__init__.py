"""Carrying clients' submissions and the servers' answers over HTTPS."""
