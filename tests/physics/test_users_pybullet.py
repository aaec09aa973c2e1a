import subprocess
import sys

# In a process of its own, so that ours is the first client.
PROGRAM = """
import pybullet
import sim3d

def resting_box():
    pybullet.resetSimulation()
    pybullet.setGravity(0, 0, -9.8)
    pybullet.createMultiBody(0, pybullet.createCollisionShape(pybullet.GEOM_PLANE))
    shape = pybullet.createCollisionShape(pybullet.GEOM_BOX, halfExtents=[0.5] * 3)
    box = pybullet.createMultiBody(1, shape, basePosition=[0, 0, 0.5])
    for _ in range(240):
        pybullet.stepSimulation()
    return pybullet.getBasePositionAndOrientation(box), len(pybullet.getContactPoints())

def crash(meanwhile):
    with sim3d.World() as world:
        world.add("capsule", "parked")
        ship = world.add("capsule", position=(-12, 0.5, 0), velocity=(1, 0, 0))
        world.step()
        meanwhile()
        world.run(8)
        assert world.events
        return ship.position.tolist(), ship.orientation.tolist()

pybullet.connect(pybullet.DIRECT)
alone = resting_box()
pybullet.disconnect()
ours = crash(lambda: None)

def users_own():
    assert pybullet.connect(pybullet.DIRECT) == 0
    assert resting_box() == alone
    pybullet.setPhysicsEngineParameter(contactBreakingThreshold=0.5)

assert crash(users_own) == ours
assert resting_box() == alone
print("apart")
"""


def test_our_pybullet_and_a_users_own_leave_each_other_alone():
    result = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert result.stdout.strip() == "apart", result.stderr
