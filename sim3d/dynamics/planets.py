"""The bodies that can be orbited."""

from typing import NamedTuple

from sim3d.errors import Named


class Planet(NamedTuple):
    """A sphere whose pole is the inertial +z axis. Its air turns with it."""

    mu: float
    """m^3/s^2."""
    radius: float
    """Meters, at the equator."""
    j2: float
    spin: float
    """rad/s."""
    air: tuple[tuple[float, float], ...] = ()
    """Altitude (km) and density (kg/m^3). It falls exponentially between these, and on past the last."""


# The 1976 standard atmosphere low down, and the 1972 COSPAR one, for a sun of middling activity, above.
_EARTH_AIR = (
    *((0, 1.225), (25, 3.899e-2), (40, 3.972e-3), (60, 3.206e-4), (80, 1.905e-5), (100, 5.297e-7)),
    *((110, 9.661e-8), (120, 2.438e-8), (130, 8.484e-9), (150, 2.070e-9), (180, 5.464e-10)),
    *((200, 2.789e-10), (250, 7.248e-11), (300, 2.418e-11), (350, 9.518e-12), (400, 3.725e-12)),
    *((450, 1.585e-12), (500, 6.967e-13), (600, 1.454e-13), (700, 3.614e-14), (800, 1.170e-14)),
    *((900, 5.245e-15), (1000, 3.019e-15)),
)
# Round figures: the real density changes tenfold with the season and the dust.
_MARS_AIR = ((0, 1.6e-2), (50, 1e-4), (100, 1e-7), (150, 1e-10), (200, 2e-12), (300, 2e-14), (400, 2e-15))

PLANETS = Named(
    "body",
    {
        "earth": Planet(3.986004415e14, 6_378_137.0, 1.08263e-3, 7.292115e-5, _EARTH_AIR),
        "moon": Planet(4.9028e12, 1_738_100.0, 2.0323e-4, 2.6617e-6),
        "mars": Planet(4.282837e13, 3_396_200.0, 1.96045e-3, 7.088218e-5, _MARS_AIR),
    },
)
