"""A search for the cheapest few burns that keep the rules of an approach. It runs on a linear model.

Time is a grid of nodes. A coast is six constants c, and its state at node k is `transitions[k] c + drift[k]`,
where `drift` is what the difference in drag adds. A plan is a wait, and then legs that each begin with a burn
and end at a waypoint. Whether a ship is passively safe is no convex matter, so the search is differential
evolution. It is compiled because a plan takes only microseconds to judge.
"""

import math
from typing import NamedTuple

from sim3d.compiled import Array, Floats3, Record, Rows, kernel, rule
from sim3d.controllers.navigation.coasting import nearest_on_segment
from sim3d.spatial import ZERO, Vec, add, add_scaled, cross, dot, norm, put, scale, sub, vec

NODES_PER_ORBIT = 96
_PHASE_STRIDE = 4
"""The drift is looked at on every so many nodes."""
_MAX_PIECES, _PIECE = 80, 0.5
"""A burn is judged in up to this many pieces. The least moves the ship by this share of the radius."""
_FINE_PIECE, _MAX_FINE_PIECES = 0.12, 10_000
"""The same for the check of a plan: under 0.01 m/s in a low orbit."""
_PENALTY = 200.0
"""m/s, for a plan that would reach the sphere's center."""
_CROSSOVER = 0.85

Coast = tuple[Vec, Vec]


class Model(NamedTuple):
    transitions: Array
    """n x 6 x 6."""
    inverses: Array
    """Of the first of those, as far as a burn can be."""
    drift: Array
    """n x 6."""
    speed_limit: Array
    """2 x m: ranges and speeds."""
    bystanders: Array
    """Their places, by ship and node."""
    rooms: Array
    """How far to keep from each."""


class Problem(Record):
    """Units are SI. Places are from the target's center, in the world frame's axes."""

    position: Floats3  # now
    velocity: Floats3
    goal: Floats3
    step: float  # seconds from node to node
    mean_motion: float  # 0 in zero gravity
    horizon: float  # of passive safety; 0 for none
    exact_orbits: int  # for which the drift is trusted to the meter
    radius: float  # to stay outside, with its margin
    margin: float  # more, as a share of the distance at which a coast begins
    drift_error: float  # m/s, by which the drift along the orbit may be wrong
    least_safety: float  # what the first burn must keep: `radius`, or less if the ship starts with less
    searches: bool  # if not, a plan is being checked, in fine pieces
    acceleration: float
    arrival_speed: float  # at most
    time_cost: float  # m/s for each second
    reach: float  # of waypoints
    longest_leg: int  # nodes


@rule
def speed_allowed(limit: Array, distance: float) -> float:
    """At this range, by a table (2 x m) of rising ranges and their speeds. Beyond the last there is no
    limit."""
    for k in range(limit.shape[1]):
        if distance <= limit[0, k]:
            share = (limit[0, k] - distance) / (limit[0, k] - limit[0, k - 1]) if k else 0.0
            speed: float = limit[1, k] + share * (limit[1, k - 1] - limit[1, k])
            return speed
    return math.inf


@rule
def _product(matrices: Array, k: int, row: int, c: Coast) -> Vec:
    """Three rows of a matrix, times six numbers."""
    x = y = z = 0.0
    for j in range(3):
        x += matrices[k, row, j] * c[0][j] + matrices[k, row, j + 3] * c[1][j]
        y += matrices[k, row + 1, j] * c[0][j] + matrices[k, row + 1, j + 3] * c[1][j]
        z += matrices[k, row + 2, j] * c[0][j] + matrices[k, row + 2, j + 3] * c[1][j]
    return x, y, z


@rule
def _at(model: Model, c: Coast, k: int, row: int) -> Vec:
    """The position (row 0) or the velocity (row 3) at a node."""
    drift = model.drift
    return add(_product(model.transitions, k, row, c), (drift[k, row], drift[k, row + 1], drift[k, row + 2]))


@rule
def _kicked(model: Model, c: Coast, k: int, kick: Vec) -> Coast:
    change = ZERO, kick
    return add(c[0], _product(model.inverses, k, 0, change)), add(
        c[1], _product(model.inverses, k, 3, change)
    )


@rule
def _safety(problem: Problem, model: Model, c: Coast, k: int) -> float:
    """The least distance on the drift from node `k`, less its margin.

    After the `exact_orbits`, each phase of the next orbit is joined to the same phase in the last. So a drift
    counts as safe only if it is so at any rate near its own, and not because it happens to hop over the
    sphere.
    """
    start, error = _at(model, c, k, 0), problem.drift_error * problem.horizon
    if problem.mean_motion == 0.0:
        end = add_scaled(scale(start, 1.0 - error / norm(start)), _at(model, c, k, 3), problem.horizon)
        return norm(nearest_on_segment(start, end)) - problem.margin * norm(start)
    nodes = math.ceil(problem.horizon / problem.step)
    exact, least, last = min(nodes, problem.exact_orbits * NODES_PER_ORBIT), math.inf, start
    for j in range(k + _PHASE_STRIDE, k + exact + _PHASE_STRIDE, _PHASE_STRIDE):
        before, last = last, _at(model, c, j, 0)
        between = nearest_on_segment(before, last)
        least = min(least, dot(between, between))
    orbits = (nodes - exact - 1) // NODES_PER_ORBIT
    for j in range(k + exact, k + exact + (NODES_PER_ORBIT + 1) * (orbits >= 0), _PHASE_STRIDE):
        first, middle = _at(model, c, j, 0), _at(model, c, j + orbits // 2 * NODES_PER_ORBIT, 0)
        final = _at(model, c, j + orbits * NODES_PER_ORBIT, 0)
        final = final[0] - math.copysign(error, first[0]), final[1], final[2]
        early, late = nearest_on_segment(first, middle), nearest_on_segment(middle, final)
        nearest = late if dot(late, late) < dot(early, early) else early
        between = nearest_on_segment(last, nearest) if j > k + exact else nearest
        least, last = min(least, dot(between, between)), nearest
    return math.sqrt(least) - problem.margin * norm(start)


@rule
def _burn_nodes(problem: Problem, kick: Vec) -> float:
    return norm(kick) / (problem.acceleration * problem.step)


@rule
def _aim(problem: Problem, model: Model, c: Coast, k: int, arrival: int, point: Vec) -> tuple[Vec, int]:
    """The kick, begun at node `k`, that reaches `point` at node `arrival`; and the node of its middle."""
    miss, kick, middle = sub(point, _at(model, c, arrival, 0)), ZERO, k
    for _ in range(3):
        x = _product(model.transitions, arrival, 0, _kicked(model, (ZERO, ZERO), middle, (1.0, 0.0, 0.0)))
        y = _product(model.transitions, arrival, 0, _kicked(model, (ZERO, ZERO), middle, (0.0, 1.0, 0.0)))
        z = _product(model.transitions, arrival, 0, _kicked(model, (ZERO, ZERO), middle, (0.0, 0.0, 1.0)))
        kick = dot(miss, cross(y, z)), dot(miss, cross(z, x)), dot(miss, cross(x, y))
        kick = scale(kick, 1.0 / (dot(x, cross(y, z)) + 1e-300))
        better = k + int(min(0.5 * _burn_nodes(problem, kick) + 0.5, 0.5 * (arrival - k)))
        if better == middle:
            break
        middle = better
    return kick, middle


@rule
def _leg(problem: Problem, genes: Array, leg: int) -> tuple[int, Vec]:
    """A leg's length in nodes, and its waypoint. Genes run from 0 to 1: a wait, then four for each leg."""
    first = 1 + 4 * leg
    nodes = 2 + int(genes[first] * (problem.longest_leg - 2))
    if first + 1 == len(genes):
        return nodes, vec(problem.goal)
    spread = math.asinh(problem.reach / problem.radius)
    x, y, z = genes[first + 1], genes[first + 2], genes[first + 3]
    point = math.sinh(spread * (2 * x - 1)), math.sinh(spread * (2 * y - 1)), math.sinh(spread * (2 * z - 1))
    return nodes, scale(point, problem.radius)


@rule
def _wait(problem: Problem, genes: Array) -> int:
    """Nodes before the first burn. Often there must be none, so half of the gene's range means that."""
    return int(max(0.0, 2.0 * genes[0] - 1.0) * problem.longest_leg)


@rule
def _coast_fault(problem: Problem, model: Model, c: Coast, first: int, last: int, radius: float) -> float:
    """How far a coast breaks the sphere, the speed limit and the room of others, as shares of them."""
    place, least, speeding = _at(model, c, first, 0), math.inf, 0.0
    limit, crowding = model.speed_limit, 0.0
    for k in range(first + 1, last + 1):
        before, place = place, _at(model, c, k, 0)
        nearest = nearest_on_segment(before, place)
        least = min(least, dot(nearest, nearest))
        for other in range(len(model.rooms)):
            path = model.bystanders[other]
            passing = norm(nearest_on_segment(sub(before, vec(path[k - 1])), sub(place, vec(path[k]))))
            crowding = max(crowding, 1.0 - passing / model.rooms[other])
        distance = norm(nearest) - 0.25 * problem.radius
        if distance < limit[0, -1]:
            closing = (norm(before) - norm(place)) / problem.step
            speeding = max(speeding, 1.0 - 0.8 * speed_allowed(limit, distance) / max(closing, 1e-9))
    return max(0.0, 1.0 - math.sqrt(least) / radius) + speeding + crowding


@rule
def _burn_fault(
    problem: Problem, model: Model, c: Coast, k: int, last: int, kick: Vec, radius: float
) -> float:
    """How far the drift would break the sphere, were the burn cut short. At its end `problem.radius`
    holds."""
    # A kick of 1 m/s moves a ship by up to 4 / n, besides its drift. So a piece that is no larger than the
    # room to spare cannot step over the sphere.
    pace = 0.25 * (problem.mean_motion or 1.0 / (problem.step * (last - k))) / (norm(kick) + 1e-9)
    nodes, worst, total, given, spare = _burn_nodes(problem, kick), 0.0, 0.0, 0.0, 0.0
    fine = max(min(_FINE_PIECE * problem.radius * pace, 0.1), 1.0 / _MAX_FINE_PIECES)
    while given < 1.0:
        piece = max(min((spare + _PIECE * problem.radius) * pace, 0.34), 1.0 / _MAX_PIECES)
        # The end of the drift sweeps by far faster, and the cheapest burn stops just as it has passed.
        piece = max(min(piece, 0.5 * (1.0 - given)), 3.0 * fine) if problem.searches else fine
        piece = min(piece, 1.0 - given + 1e-12)
        node = min(k + int(nodes * (given + 0.5 * piece) + 0.5), last)
        c, given = _kicked(model, c, node, scale(kick, piece)), given + piece
        lack = (problem.radius if given >= 1.0 else radius) - _safety(problem, model, c, node)
        fault, spare = max(0.0, lack) / problem.radius, abs(lack)
        worst, total = max(worst, fault), total + fault * piece
    return worst + total


@rule
def _price(problem: Problem, model: Model, genes: Array, bound: float, careful: bool) -> float:
    """A plan's delta-v and the cost of its time, and if `careful` its faults. Past `bound` it may stop
    short."""
    c, k = (vec(problem.position), vec(problem.velocity)), _wait(problem, genes)
    radius = min(problem.radius, norm(c[0]))
    cost = 0.0
    if careful and k:
        cost += _PENALTY * (
            _coast_fault(problem, model, c, 0, k, radius)
            + (problem.least_safety < problem.radius) * k / NODES_PER_ORBIT
        )
    for leg in range((len(genes) + 2) // 4):
        nodes, point = _leg(problem, genes, leg)
        kick, middle = _aim(problem, model, c, k, k + nodes, point)
        cost += abs(kick[0]) + abs(kick[1]) + abs(kick[2])
        cost += _PENALTY * max(0.0, _burn_nodes(problem, kick) / nodes - 0.5)
        if careful and problem.horizon > 0.0 and cost < bound:
            needed = problem.radius if leg else problem.least_safety
            cost += _PENALTY * _burn_fault(problem, model, c, k, k + nodes, kick, needed)
        c = _kicked(model, c, middle, kick)
        if careful and cost < bound:
            cost += _PENALTY * _coast_fault(
                problem, model, c, middle, k + nodes, problem.radius if leg else radius
            )
        k += nodes
    stop = _at(model, c, k, 3)
    cost += abs(stop[0]) + abs(stop[1]) + abs(stop[2]) + problem.time_cost * k * problem.step
    return cost + _PENALTY * max(0.0, 1.0 - problem.arrival_speed / (norm(stop) + 1e-9))


@kernel
def evolve(problems: Rows, model: Model, plans: Array, prices: Array, chances: Array, trial: Array) -> None:
    """Improve `plans` (n x genes) and their `prices`, with one trial for each row of uniform `chances`.

    A price of infinity is worked out first. `trial` is working space.
    """
    problem: Problem = problems[0]
    count, size = plans.shape
    for row in range(len(chances)):
        chance, own = chances[row], row % count
        a, b, c = int(chance[0] * count), int(chance[1] * count), int(chance[2] * count)
        rival = int(chance[4] * count)
        a = rival if prices[rival] < prices[a] else a
        for j in range(size):
            gene = plans[a, j] + (0.3 + 0.6 * chance[3]) * (plans[b, j] - plans[c, j])
            crosses = chance[5 + j] < _CROSSOVER and prices[own] < math.inf
            trial[j] = gene if crosses and 0.0 <= gene <= 1.0 else plans[own, j]
        bound = prices[own]
        price = _price(problem, model, trial, bound, False)
        if price < bound:
            price = _price(problem, model, trial, bound, True)
        if price < bound:
            prices[own] = price
            for j in range(size):
                plans[own, j] = trial[j]


@kernel
def read_plan(problems: Rows, genes: Array, legs: Array) -> float:
    """Fill each row of `legs` with a time of arrival and a waypoint. Returns the wait (s)."""
    problem: Problem = problems[0]
    k = wait = _wait(problem, genes)
    for leg in range(len(legs)):
        nodes, point = _leg(problem, genes, leg)
        k += nodes
        legs[leg, 0] = k * problem.step
        put(legs[leg, 1:], point)
    return wait * problem.step


@kernel
def faults_of(problems: Rows, model: Model, genes: Array) -> float:
    """By how much a plan breaks its margins, as a share of them."""
    plain = _price(problems[0], model, genes, math.inf, False)
    return (_price(problems[0], model, genes, math.inf, True) - plain) / _PENALTY


@kernel
def safety_after(problems: Rows, model: Model, kicks: Array, safeties: Array) -> None:
    """The `_safety` after each of these kicks, given now."""
    problem: Problem = problems[0]
    for row in range(len(kicks)):
        c = _kicked(model, (vec(problem.position), vec(problem.velocity)), 0, vec(kicks[row]))
        safeties[row] = _safety(problem, model, c, 0)
