"""Tells Gymnasium of the tasks, without importing them."""

TASK_NAMES = ("Dock", "Capture", "Detumble", "Waypoint", "Inspect", "Rendezvous", "DockHard")
OWN_TASK_ID = "sim3d/Task-v0"


def register() -> None:
    """Register `sim3d/Dock-v0` and the others. They end their own episodes, so they need no `TimeLimit`."""
    import gymnasium

    tasks = {f"sim3d/{name}-v0": name.lower() for name in TASK_NAMES}
    for name, task in {**tasks, OWN_TASK_ID: None}.items():
        if name not in gymnasium.registry:
            gymnasium.register(
                name,
                entry_point="sim3d.envs.single:ShipEnv",
                vector_entry_point="sim3d.envs.vector:ShipVectorEnv",
                kwargs={"task": task},
            )
