"""Rigid bodies: their state, the loads on them, and how they move when nothing touches them."""
