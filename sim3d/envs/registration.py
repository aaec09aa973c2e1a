"""Tells Gymnasium of the tasks, without importing them."""

TASK_NAMES = ("Dock", "Capture", "Detumble", "Waypoint")


def register() -> None:
    """Register `sim3d/Dock-v0` and the others. They end their own episodes, so they need no `TimeLimit`."""
    import gymnasium

    for name in TASK_NAMES:
        if f"sim3d/{name}-v0" not in gymnasium.registry:
            gymnasium.register(
                f"sim3d/{name}-v0",
                entry_point="sim3d.envs.single:ShipEnv",
                vector_entry_point="sim3d.envs.vector:ShipVectorEnv",
                kwargs={"task": name.lower()},
            )
