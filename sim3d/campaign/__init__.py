"""Campaigns: one scenario flown many times with varied values, judged, tabled and reported."""
