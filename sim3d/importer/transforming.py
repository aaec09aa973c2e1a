"""Scales, turns and shifts everything that a file holds."""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np
from trimesh import Trimesh

from sim3d.compiled import Array
from sim3d.importer.source import Source
from sim3d.model.frames import Frame
from sim3d.model.mass import MassProperties
from sim3d.model.spec import ConvexPiece, Part, PortSpec, TankSpec, ThrusterSpec, Visual
from sim3d.spatial import from_matrix, to_matrix


def transformed(source: Source, scale: float, frame: Frame) -> Source:
    """`source` scaled and then placed at `frame`. Its `surfaces`, masses and thrusts stay as they are."""
    fittings = {
        kind: tuple(_fitting(spec, scale, frame) for spec in value) if isinstance(value, tuple) else value
        for kind, value in source.fittings.items()
    }
    return dataclasses.replace(
        source, parts=[_part(p, scale, frame) for p in source.parts], fittings=fittings
    )


def _part(part: Part, scale: float, frame: Frame) -> Part:
    own = part.mass_properties
    weight = MassProperties(own.mass, own.center * scale, own.inertia * scale**2)
    matrix = frame.matrix @ np.diag([scale, scale, scale, 1.0])
    return dataclasses.replace(
        part,
        mass_properties=weight.moved(frame.rotation, frame.origin),
        pieces=tuple(ConvexPiece(frame.place(p.vertices * scale), p.radius * scale) for p in part.pieces),
        visuals=tuple(Visual(functools.partial(_moved, visual.load, matrix)) for visual in part.visuals),
    )


def _moved(load: Callable[[], list[Trimesh]], matrix: Array) -> list[Trimesh]:
    return [mesh.apply_transform(matrix) for mesh in load()]


def _fitting(spec: ThrusterSpec | PortSpec | TankSpec, scale: float, frame: Frame) -> object:
    changes = {"position": frame.place(np.multiply(spec.position, scale)).tolist()}
    if isinstance(spec, ThrusterSpec):
        changes["direction"] = (frame.rotation @ spec.direction).tolist()
    elif isinstance(spec, PortSpec):
        changes["orientation"] = from_matrix(frame.rotation @ to_matrix(spec.orientation))
    else:
        changes["radius"] = spec.radius * scale
    return type(spec)(**dict(spec) | changes)
