"""Health that is lost with use and with time."""

from sim3d.compiled import Rows, rule
from sim3d.propulsion.rows import Supply, refresh
from sim3d.random_streams import uniform

WEAR_CHANCE = 0.01
WEAR_LOSS = 0.01
WEAR_PERIOD = 60.0
WEAR_IS_DUE = WEAR_PERIOD - 1e-7
"""A sum of steps can fall a rounding error short of the minute."""
_NEGLECT_IS_DUE = 1.0 - 1e-9
"""Seconds. Each change of health makes pilots measure the ship again, so it is not made every step."""


@rule
def wear(hardware: Rows, firing: Rows, supply: Supply) -> None:
    """Give each primary its chance of wear for every full minute that it has fired."""
    worn = False
    for i in range(len(hardware)):
        while firing[i].fired >= WEAR_IS_DUE:
            firing[i].fired -= WEAR_PERIOD
            if uniform(hardware[i].wear_stream, 0.0, 1.0) < supply.wear_chance:
                hardware[i].health = max(0.0, hardware[i].health - WEAR_LOSS)
                worn = True
    if worn:
        refresh(hardware, supply)


@rule
def neglect(hardware: Rows, supply: Supply, dt: float) -> None:
    """Take the steady loss of health from every primary."""
    supply.neglected += dt
    if supply.neglected >= _NEGLECT_IS_DUE:
        for i in range(len(hardware)):
            hardware[i].health = max(0.0, hardware[i].health - supply.health_loss_rate * supply.neglected)
        supply.neglected = 0.0
        refresh(hardware, supply)
