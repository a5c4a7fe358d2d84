"""The count in which no ballot is opened."""
