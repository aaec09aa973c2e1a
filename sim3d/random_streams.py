"""Random streams for compiled code. Each user has its own, so results do not depend on the thread count."""

import math
from typing import Annotated

import numpy as np

from sim3d.compiled import Array, Record, rule
from sim3d.spatial import Vec


class Stream(Record):
    """The state of a SplitMix64 generator. Any value is a good seed."""

    state: Annotated[np.uint64, np.uint64]


@rule
def random_bits(stream: Stream) -> np.uint64:
    stream.state += np.uint64(0x9E3779B97F4A7C15)
    bits = stream.state
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@rule
def uniform(stream: Stream, low: float, high: float) -> float:
    return low + (high - low) * float(random_bits(stream) >> np.uint64(11)) / 2.0**53


@rule
def within(stream: Stream, span: Array) -> float:
    """Uniform from `span[0]` to `span[1]`."""
    return uniform(stream, span[0], span[1])


@rule
def whole_within(stream: Stream, span: Array) -> int:
    """A whole number from `span[0]` to `span[1]` inclusive."""
    return int(uniform(stream, span[0], span[1] + 1.0))


@rule
def direction(stream: Stream, cone: float) -> Vec:
    """A unit vector, evenly spread over those within `cone` radians of +x."""
    along, around = uniform(stream, math.cos(cone), 1.0), uniform(stream, 0.0, math.tau)
    across = math.sqrt(1.0 - along * along)
    return along, across * math.cos(around), across * math.sin(around)


@rule
def normal(stream: Stream) -> float:
    size = math.sqrt(-2.0 * math.log(1.0 - uniform(stream, 0.0, 1.0)))
    return size * math.cos(uniform(stream, 0.0, math.tau))
