"""Alembic's scripts. They are a package so that a wheel holds them."""
