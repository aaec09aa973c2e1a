import pytest

import sim3d

PORTS = {"probe": ("nose", "forward"), "ring": ("aft", "ring")}


@pytest.fixture(params=PORTS)
def kind(request):
    return request.param


@pytest.fixture(scope="session")
def meet():
    """Add the capsule and the station to a world, about to touch, and give their two ports."""

    def place(world, kind, port_settings=None, **conditions):
        own, other = PORTS[kind]
        target = world.add("station", position=(0, 30, 0)).ports[other]
        model = sim3d.vary("capsule", ports={own: port_settings}) if port_settings else "capsule"
        port = world.add(model, position=(500, 0, 0)).ports[own]
        port.arrive(target, **conditions)
        return port, target

    return place
