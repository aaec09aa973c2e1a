"""The steps of a Kalman filter, on the first `size` states of a covariance that is changed in place."""

from typing import TypeAlias

from sim3d.compiled import Array, inline_rule, rule
from sim3d.spatial import X_AXIS, Y_AXIS, Z_AXIS, Quat, Vec, dot, scale, unrotate

Matrix: TypeAlias = tuple[Vec, Vec, Vec]
"""Three rows."""


@rule
def rotation(q: Quat, factor: float) -> Matrix:
    """The matrix that rotates as `q` does, times `factor`."""
    return (
        scale(unrotate(q, X_AXIS), factor),
        scale(unrotate(q, Y_AXIS), factor),
        scale(unrotate(q, Z_AXIS), factor),
    )


@inline_rule
def diagonal(factor: float) -> Matrix:
    return (factor, 0.0, 0.0), (0.0, factor, 0.0), (0.0, 0.0, factor)


@rule
def couple(covariance: Array, size: int, to: int, source: int, matrix: Matrix) -> None:
    """Carry the covariance through x[to : to + 3] += matrix @ x[source : source + 3]."""
    p = covariance
    for j in range(size):
        column = p[source, j], p[source + 1, j], p[source + 2, j]
        for k in range(3):
            p[to + k, j] += dot(matrix[k], column)
    for i in range(size):
        row = p[i, source], p[i, source + 1], p[i, source + 2]
        for k in range(3):
            p[i, to + k] += dot(matrix[k], row)


@rule
def add_variance(covariance: Array, first: int, variance: float) -> None:
    """To each of three states."""
    for k in range(first, first + 3):
        covariance[k, k] += variance


@rule
def restart_states(covariance: Array, first: int, variance: float) -> None:
    """Forget all that is known of three states, and give each this variance."""
    for k in range(first, first + 3):
        for j in range(len(covariance)):
            covariance[k, j] = covariance[j, k] = 0.0
        covariance[k, k] = variance


@rule
def variance_along(covariance: Array, size: int, row: Array) -> float:
    """row @ covariance @ row."""
    total = 0.0
    for i in range(size):
        if row[i] != 0.0:
            for j in range(size):
                total += row[i] * covariance[i, j] * row[j]
    return total


@rule
def surprise(size: int, row: Array, correction: Array, residual: float) -> float:
    """What is left of a measurement's `residual` once the `correction` so far is made."""
    for i in range(size):
        residual -= row[i] * correction[i]
    return residual


@rule
def fuse(covariance: Array, size: int, work: Array, residual: float, variance: float) -> None:
    """Take in one measured number, which is `residual` above its prediction and has noise of `variance`.

    `work` has three rows: the number's derivative by each state; the correction to the states, which this
    adds to; and scratch space.
    """
    row, correction, spread = work[0], work[1], work[2]
    residual = surprise(size, row, correction, residual)
    for j in range(size):
        spread[j] = 0.0
    for i in range(size):
        if row[i] != 0.0:
            for j in range(size):
                spread[j] += row[i] * covariance[i, j]
    for i in range(size):
        variance += row[i] * spread[i]
    weight = 1.0 / variance
    for i in range(size):
        gain = spread[i] * weight
        correction[i] += gain * residual
        for j in range(i + 1):
            covariance[j, i] = covariance[i, j] = covariance[i, j] - gain * spread[j]


@rule
def clear(row: Array) -> None:
    for i in range(len(row)):
        row[i] = 0.0


@inline_rule
def three(row: Array, first: int) -> Vec:
    return row[first], row[first + 1], row[first + 2]


@inline_rule
def put_three(row: Array, first: int, values: Vec) -> None:
    row[first], row[first + 1], row[first + 2] = values
