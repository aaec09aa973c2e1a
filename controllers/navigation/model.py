"""The on-board model: how estimates are laid out, and the equations and geometry that carry them forward.

An estimate has the layout of the true row that it stands for, so that with perfect knowledge it can be that
very row. Laws, pilots and the allocator take the layouts from here, and their rows from an `Estimate`.
"""

from sim3d.collision.gap import relative_pose as relative_pose
from sim3d.collision.gap import shape_clearance as shape_clearance
from sim3d.collision.shape import Shape as Shape
from sim3d.collision.shape import Surface as Surface
from sim3d.dynamics.body import Body
from sim3d.dynamics.body import move_center as move_center
from sim3d.dynamics.body import new_body as new_body
from sim3d.dynamics.body import point_motion as point_motion
from sim3d.dynamics.body import set_angular_velocity as set_angular_velocity
from sim3d.dynamics.free_motion import fly_free_out_of_line as fly_free_out_of_line
from sim3d.propulsion.building import wrenches as wrenches
from sim3d.propulsion.burn import burn as burn
from sim3d.propulsion.rows import NO_TANK as NO_TANK
from sim3d.propulsion.rows import STUCK_ON as STUCK_ON
from sim3d.propulsion.rows import Hardware, Supply
from sim3d.propulsion.rows import refresh as refresh

BodyEstimate = Body
ThrusterEstimate = Hardware
SupplyEstimate = Supply
