"""Scenario files, the command set, and runs that end in a verdict."""
