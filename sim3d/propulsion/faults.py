"""Faults dealt out at random among a ship's thrusters."""

from typing import Annotated

import numpy as np

from sim3d.compiled import Array, Record, Rows, rule
from sim3d.propulsion.rows import STUCK_OFF, STUCK_ON, Hardware, Supply, refresh
from sim3d.random_streams import Stream, uniform, within


class FaultCounts(Record):
    """How many thrusters are to get each kind of fault."""

    stuck_off: int
    stuck_on: int
    damaged: int
    damaged_health: Annotated[
        Array, np.dtype((np.float64, 2))
    ]  # the least and the most that a damaged one is left with


@rule
def inject_faults(counts: FaultCounts, stream: Stream, hardware: Rows, supply: Supply) -> None:
    """Give each fault to a different thruster, with every choice of thrusters as likely as any other."""
    off, on, damaged = counts.stuck_off, counts.stuck_on, counts.damaged
    for i in range(len(hardware)):
        unit: Hardware = hardware[i]
        lot = uniform(stream, 0.0, float(len(hardware) - i))
        if lot < off:
            unit.fault, off = STUCK_OFF, off - 1
        elif lot < off + on:
            unit.fault, on = STUCK_ON, on - 1
        elif lot < off + on + damaged:
            unit.health, damaged = min(unit.health, within(stream, counts.damaged_health)), damaged - 1
    refresh(hardware, supply)
