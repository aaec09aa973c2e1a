"""Quantities as people read them."""

import math


def quantity(value: float, unit: str) -> str:
    """Three figures and an SI prefix, such as `1.40 kN`. Lengths and speeds go no higher than kilo."""
    prefixes = ("", "k") if unit.startswith("m") else ("", "k", "M", "G", "T")
    power = min(int(math.log10(max(abs(value) * 1.0005, 1)) / 3), len(prefixes) - 1)
    scaled = value / 1000**power
    decimals = sum(abs(scaled) < edge for edge in (99.95, 9.995))
    return f"{scaled:z.{decimals}f} {prefixes[power]}{unit}"
