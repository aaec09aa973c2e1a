"""The five loads at a port's mating plane, and the limits on them."""

from sim3d.docking.mechanism import STANDARD_DIAMETERS, mechanism_for
from sim3d.model.spec import NonNegative, PortSpec, Positive, Spec

LOAD_UNITS = {"tension": "N", "compression": "N", "shear": "N", "bending": "N m", "torsion": "N m"}

_VISITOR_MASSES = 5e3, 25e3
_NEAR_ENOUGH = 0.05
"""The share by which a port's size or a visitor's mass may miss the standard's, and still be held to it."""


class LoadLimits(Spec):
    """What is allowed from first contact to hard latch, in N and N m.

    The defaults are the International Docking System Standard's, for soft capture.
    """

    tension: Positive = 3900.0
    compression: Positive = 3500.0
    brief_compression: Positive = 6500.0
    """Allowed for up to `brief_time` seconds. If it is below `compression`, it counts as that."""
    brief_time: NonNegative = 0.1
    shear: Positive = 3200.0
    bending: Positive = 2800.0
    torsion: Positive = 1500.0

    @property
    def peak_compression(self) -> float:
        """The most that is allowed, however briefly."""
        return max(self.compression, self.brief_compression)


def standard_limits(port: PortSpec, lighter_mass: float) -> LoadLimits | None:
    """The standard's limits if it covers this port and a visitor of this mass (kg), or else None."""
    lightest, heaviest = _VISITOR_MASSES
    usual_size = abs(mechanism_for(port).diameter / STANDARD_DIAMETERS[port.kind] - 1) <= _NEAR_ENOUGH
    usual_mass = lightest * (1 - _NEAR_ENOUGH) <= lighter_mass <= heaviest * (1 + _NEAR_ENOUGH)
    return LoadLimits() if usual_size and usual_mass else None
