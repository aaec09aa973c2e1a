"""Shapes and the gaps between them: which bodies might touch, and how soon."""
