"""Random thruster layouts and requests, and how far our allocation is from that of scipy's HiGHS."""

import itertools
import json

import numpy as np
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

from sim3d.controllers.array.thruster_array import ThrusterArray
from sim3d.dynamics.body import new_body
from sim3d.model.mass import MassProperties
from sim3d.model.spec import ConvexPiece, Part, ShipModel, ThrusterSpec

AXES = np.vstack([np.eye(3), -np.eye(3)])
TIGHT = {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}


def scattered(rng, count=None):
    count = count or rng.integers(1, 40)
    return rng.normal(size=(count, 3)), rng.normal(size=(count, 3)), rng.uniform(0.2, 1, count)


def crowded(rng):
    return scattered(rng, rng.integers(100, 600))


def symmetric(rng):
    """Equal thrusters along the axes at a box's corners, some doubled: nearly every choice is a tie."""
    corners = list(itertools.product((-1, 1), (-0.5, 0.5), (-0.5, 0.5)))
    mounts = np.array(list(itertools.product(corners, AXES)))
    mounts = mounts[rng.integers(48, size=rng.integers(6, 100))]
    return mounts[:, 0], mounts[:, 1], np.ones(len(mounts))


def flat(rng):
    """In one tilted plane, so three of the six motions are out of reach."""
    positions, directions, thrusts = scattered(rng, rng.integers(3, 20))
    tilt = Rotation.random(rng=rng)
    return tilt.apply(positions * (1, 1, 0)), tilt.apply(directions * (1, 1, 0)), thrusts


def slender(rng):
    positions, directions, thrusts = scattered(rng, rng.integers(12, 40))
    return positions * (1, 0.01, 0.01), directions, thrusts


def uneven(rng):
    positions, directions, thrusts = scattered(rng, rng.integers(12, 40))
    return positions, directions, thrusts * 10 ** rng.uniform(-3, 0, len(thrusts))


FAMILIES = (scattered, symmetric, flat, slender, uneven, crowded)


def published(path):
    """The family of one layout file, in which thrusters have a position, force_direction and max_thrust_n."""
    rows = json.loads(path.read_text())["thrusters"]
    keys = ("position", "force_direction", "max_thrust_n")
    positions, directions, thrusts = (np.array([row[key] for row in rows]) for key in keys)
    return lambda rng: (positions / np.abs(positions).max(), directions, thrusts / thrusts.max())


def random_array(family, rng):
    """A ship from 0.1 to 500 m, with thrusters from 0.1 N to 1 GN, some dead, damaged or short of power."""
    positions, directions, thrusts = family(rng)
    length, thrust = 10 ** rng.uniform(-1, 2.7), 10 ** rng.uniform(-1, 9)
    center = rng.normal(size=3) * length * rng.choice([0, 0.1, 10])
    healths = [1.0] if rng.random() < 0.4 else [1.0] * 6 + [0.0, 0.75, rng.uniform(0.51, 1)]
    impulses = [None] if rng.random() < 0.7 else [70.0, 220.0, 3000.0]
    specs = [
        ThrusterSpec(
            name=f"t{i}",
            position=tuple(positions[i] * length + center),
            direction=tuple(directions[i]),
            max_thrust=thrusts[i] * thrust,
            health=rng.choice(healths),
            specific_impulse=rng.choice(impulses),
        )
        for i in range(len(thrusts))
    ]
    mass = MassProperties(1e3, center, 1e3 * np.eye(3))
    model = ShipModel("sample", (Part("hull", None, mass, (ConvexPiece(np.zeros((1, 3)), 1.0),)),), (*specs,))
    array = ThrusterArray(model, new_body(mass.mass, mass.center, mass.inertia), 0.1, rng, wear=False)
    if rng.random() < 0.3:
        array.power_limit = thrust * thrusts.sum() * 10 ** rng.uniform(-3, 0.3)
    return array, length


def effects(array, length):
    """Each thruster's force, and its torque over `length`, for one newton (6 x n)."""
    layout = array.configuration
    arms = (layout.positions - array.body["center"][0]) / length
    return np.hstack([layout.directions, np.cross(arms, layout.directions)]).T


def random_request(array, length, rng):
    """Any direction, one axis or a mix that the thrusters can give; from far within reach to far beyond."""
    kind, count = rng.integers(3), len(array)
    mix = rng.random(count) * (rng.random(count) < 0.5)
    way = (rng.normal(size=6), np.eye(6)[rng.integers(6)] * rng.choice([-1, 1]), effects(array, length) @ mix)
    exponent = rng.uniform(-2, 1.5) if rng.random() < 0.7 else rng.uniform(-10, 10)
    return way[kind] * array.configuration.max_thrusts.max() * 10**exponent


def rates(array):
    """Each thruster's propellant and watts for one newton."""
    rated, available = array.configuration.max_thrusts, array.configuration.available_thrusts
    commanded = np.divide(rated, available, out=np.zeros(len(array)), where=available > 0)
    impulses = [thruster.spec.specific_impulse or 300 for thruster in array]
    return commanded * 300 / impulses, commanded / array.technology.efficiency


def unit_of(array, request):
    """HiGHS has absolute tolerances, so it is given the problem in units of the answer's size."""
    return min(np.linalg.norm(request), array.configuration.max_thrusts.max(), array.power_limit)


def highs(array, length, request, costs, least=0.0):
    """The least of `costs` times the thrusts and the size of what they give of `request`, in `unit_of`."""
    size, unit = np.linalg.norm(request), unit_of(array, request)
    return linprog(
        costs,
        A_eq=np.c_[effects(array, length), -request / size],
        b_eq=np.zeros(6),
        A_ub=[[*rates(array)[1], 0]],
        b_ub=[min(array.power_limit / unit, 1e15)],
        bounds=[*((0, t / unit) for t in array.configuration.available_thrusts), (least, size / unit)],
        options=TIGHT,
    ).fun


def share_due(array, length, request, throttles, share, reach):
    """The size that the answer must have, in `unit_of`: all that is in `reach`. Up to 1e-4 of that may go,
    if by HiGHS's own figure for the whole it saves 300 times as much of the cost."""
    unit, costs = unit_of(array, request), rates(array)[0]
    given = share * np.linalg.norm(request) / unit
    given_up = 1.0 - given / (reach or 1.0)
    if not 5e-7 < given_up < 1.01e-4:
        return reach
    # On a layout that just misses symmetry, HiGHS may find the very edge out of reach.
    edges = (highs(array, length, request, [*costs, 0], reach * (1 - inset)) for inset in (1e-12, 1e-9))
    whole = next(filter(None, edges), 0.0)
    spent = costs @ (throttles * array.configuration.available_thrusts) / unit
    return given if spent < (1.0 - 290.0 * given_up) * whole else reach


def errors(array, length, request):
    """Our errors in share, cost, force and torque, and power, each relative to the size of the answer.

    None for a request that is out of reach by a hair, which we meet and HiGHS does not.
    """
    throttles, share = array.allocate(request[:3], request[3:] * length)
    size, unit = np.linalg.norm(request), unit_of(array, request)
    if size == 0:
        return abs(share - 1), throttles.max(), 0.0, 0.0
    costs, watts = rates(array)
    reach = -highs(array, length, request, [0] * len(array) + [-1])
    reach = share_due(array, length, request, throttles, share, reach)
    cheapest = highs(array, length, request, [*costs, 0], reach * (1 - 1e-12))

    thrusts = throttles * array.configuration.available_thrusts / unit
    assert ((throttles >= 0) & (throttles <= 1)).all()
    miss = np.abs(effects(array, length) @ thrusts - share * request / unit).max()
    if reach < 1e-9 and 1e-9 * thrusts.sum() < miss < 1e-3 * thrusts.sum():
        return None
    return (
        abs(share * size / unit - reach) / max(reach, 1e-2),
        abs(costs @ thrusts - cheapest) / max(cheapest, 1e-2),
        miss / max(reach, 1e-2),
        max(0.0, watts @ thrusts * unit / array.power_limit - 1),
    )


def rounding_errors(noise, seed, requests=8):
    """For a layout that misses symmetry by `noise`: the most share that is lost beside HiGHS, the most beside
    HiGHS on the symmetric layout, and the greatest error in force and torque over the thrust spent."""

    def built(noise):
        def family(rng):
            *places, thrusts = (values[: 8 + seed % 4 * 30] for values in symmetric(rng))
            return *(values + noise * rng.normal(size=values.shape) for values in places), thrusts

        return random_array(family, np.random.default_rng(seed))

    (array, length), (exact, _), rng = built(noise), built(0.0), np.random.default_rng(seed)
    found = [(0.0, 0.0, 0.0)]
    for request in filter(np.any, [random_request(exact, length, rng) for _ in range(requests)]):
        throttles, share = array.allocate(request[:3], request[3:] * length)
        thrusts, unit = throttles * array.configuration.available_thrusts, unit_of(array, request)
        # HiGHS itself gives up on a few of these.
        best, meant = (-(highs(a, length, request, [0] * len(a) + [-1]) or 0.0) for a in (array, exact))
        best = share_due(array, length, request, throttles, share, best)
        # A motion that the symmetric layout cannot give at all is all rounding, and has no right answer.
        ours = share * np.linalg.norm(request) / unit if meant > 1e-9 else np.inf
        miss = np.abs(effects(array, length) @ thrusts - share * request).max()
        found.append((*((r - ours) / max(r, 1e-2) for r in (best, meant)), miss / (thrusts.sum() or unit)))
    return np.max(found, axis=0)


def worst_errors(family, layouts, requests=8):
    """The largest of each of `errors` over this many layouts of a family, and how many had none."""
    found = []
    for seed in range(layouts):
        rng = np.random.default_rng(seed)
        array, length = random_array(family, rng)
        found += [errors(array, length, random_request(array, length, rng)) for _ in range(requests)]
    return np.max([row for row in found if row], axis=0), found.count(None)
