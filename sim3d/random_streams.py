"""Random streams for compiled code. Each user has its own, so results do not depend on the thread count."""

import math
from typing import Annotated

import numpy as np

from sim3d.compiled import Array, Record, inline_rule, rule
from sim3d.spatial import Vec


class Stream(Record):
    """The state of a SplitMix64 generator. Any value is a good seed."""

    state: Annotated[np.uint64, np.uint64]


@inline_rule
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


def _ziggurat_edges() -> Array:
    """The falling half widths of 256 strips of equal area under the bell, by Marsaglia and Tsang's method."""
    area = _TAIL * _bell(_TAIL) + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    edges = [area / _bell(_TAIL), _TAIL]
    while len(edges) < _STRIPS:
        edges.append(math.sqrt(-2.0 * math.log(area / edges[-1] + _bell(edges[-1]))))
    return np.array([*edges, 0.0])


@rule
def _bell(x: float) -> float:
    return math.exp(-0.5 * x * x)


_STRIPS, _TAIL = 256, 3.6541528853610088
_EDGES = _ziggurat_edges()


@inline_rule
def _in_strip(stream: Stream) -> tuple[int, float]:
    bits = random_bits(stream)
    strip = np.int64(bits & np.uint64(_STRIPS - 1))
    return int(strip), float(np.int64(bits) >> 11) * 2.0**-52 * _EDGES[strip]


@inline_rule
def normal(stream: Stream) -> float:
    """A standard normal number. All but 1 in 70 take one draw, and no logarithm or cosine."""
    strip, x = _in_strip(stream)
    return x if abs(x) < _EDGES[strip + 1] else _normal_from_edge(stream, strip, x)


@rule
def _normal_from_edge(stream: Stream, strip: int, x: float) -> float:
    while abs(x) >= _EDGES[strip + 1]:
        if strip == 0:
            beyond = -math.log(1.0 - uniform(stream, 0.0, 1.0)) / _TAIL
            if -2.0 * math.log(1.0 - uniform(stream, 0.0, 1.0)) > beyond * beyond:
                return math.copysign(_TAIL + beyond, x)
        elif uniform(stream, _bell(_EDGES[strip]), _bell(_EDGES[strip + 1])) < _bell(x):
            break
        else:
            strip, x = _in_strip(stream)
    return x
