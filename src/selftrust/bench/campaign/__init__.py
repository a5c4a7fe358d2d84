"""Reads a campaign file, and finds its mistakes before anything runs."""

from selftrust.bench.campaign.campaign import Campaign, Entry, Overrides
from selftrust.bench.campaign.reader import read_campaign, read_pool

__all__ = ["Campaign", "Entry", "Overrides", "read_campaign", "read_pool"]
