"""Docking ports and their mechanisms."""
