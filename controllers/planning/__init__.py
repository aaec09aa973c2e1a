"""Paths that keep clear of other ships."""
