"""The compiled laws by themselves, as the learning environments use them."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

from sim3d.binding import bound
from sim3d.controllers.actuation.actuator import Actuator
from sim3d.controllers.guidance.corridor import TIME_CONSTANT, fly_corridor, line_up, new_corridor
from sim3d.controllers.guidance.limits import GENTLE, ControlLimits
from sim3d.controllers.guidance.steering import stopping_speed
from sim3d.controllers.planning.routing import NORMALS, are_clear
from tests.pilots.generated_ships import CORNERS, random_direction


@given(st.floats(1e-3, 1e3), st.floats(0.01, 1), st.floats(1, 300))
def test_following_the_stopping_speed_never_overshoots_or_needs_more_than_planned(acceleration, dt, steps):
    limits = ControlLimits.rows(1)[0]
    limits.period, limits.time_constant = dt, 1.5 * dt
    start = distance = 0.5 * acceleration * (steps * dt) ** 2
    speed = 0.0
    for _ in range(int(2 * steps) + 30):
        wanted = min(
            stopping_speed(limits, distance - 0.5 * speed * dt, acceleration), speed + acceleration * dt
        )
        assert speed - wanted <= acceleration * dt * (1 + 1e-6)
        distance, speed = distance - 0.5 * (speed + wanted) * dt, wanted
        assert distance > 0
    assert distance < 1e-6 * start


@pytest.mark.parametrize("seed", range(6))
def test_the_corridor_law_alone_docks_from_the_edge_of_the_cone(world, seed):
    rng = np.random.default_rng(seed)
    station, ship = world.add("station"), world.add("capsule", position=(-60, 0, 0))
    port, target = ship.ports["nose"], station.ports["forward"]
    tilt = Rotation.from_rotvec(15 * random_direction(rng), degrees=True)
    ship.place(None, tilt.as_quat(), 0.05 * random_direction(rng), math.radians(0.5) * random_direction(rng))
    way = np.append(-math.cos(math.pi / 6), 0.5 * random_direction(rng, 2))
    ship.position += target.position + way * (5, 15)[seed % 2] - port.position

    actuator, corridors = Actuator(ship.thrusters, GENTLE, TIME_CONSTANT), new_corridor(port.coupling(target))
    actuator.measure(arm=math.dist(port.position, ship.position))
    line_up(corridors[0], actuator.limits, ship.body[0], port.frame[0], target.frame[0])
    law = bound(fly_corridor, actuator.limit_rows, corridors, ship.body, station.body)
    world.observers.append(lambda: law() and actuator.fire())
    assert world.run(200, until=lambda: world.events)
    assert (world.events[0].kind, world.events[0].exceeded) == ("contact", [])


def test_compensation_gives_a_hundredth_of_the_shortest_pulse_exactly(world):
    ship = world.add("capsule")
    actuator = Actuator(ship.thrusters, GENTLE)
    actuator.measure()
    actuator.limits.command[:] = 0.8, -0.3, 0.1, 0.2, 0.0, -0.5
    assert actuator.fire()
    world.step()
    assert ship.mass * ship.velocity == pytest.approx([0.08, -0.03, 0.01], abs=1e-6)
    assert ship.inertia @ ship.angular_velocity == pytest.approx([0.02, 0.0, -0.05], abs=1e-6)


@given(st.integers(0, 2**32))
def test_a_leg_that_is_called_clear_misses_the_piece(seed):
    rng = np.random.default_rng(seed)
    vertices = Rotation.from_quat(random_direction(rng, 4)).apply(CORNERS * rng.uniform(0.05, 3, 3))
    ends = rng.uniform(-3, 3, (2, 3))
    planes = (vertices @ NORMALS.T).max(axis=0)[None]
    # Is some mix of the vertices also a mix of the two ends?
    mixes = np.vstack(
        [np.hstack([vertices.T, -ends.T]), np.repeat([1, 0], (8, 2)), np.repeat([0, 1], (8, 2))]
    )
    crosses = linprog(np.zeros(10), A_eq=mixes, b_eq=[0, 0, 0, 1, 1]).success
    if crosses:
        assert not are_clear(planes, ends[0], ends[1:])[0]
    else:
        assert are_clear(planes - 0.7, ends[0], ends[1:])[0]
