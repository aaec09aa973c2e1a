<?xml version="1.0"?>
<robot name="station">
  <link name="hull">
    <inertial><mass value="350000"/><inertia ixx="115000000.0" iyy="62000000.0" izz="165000000.0" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="2.1" length="36"/></geometry></collision>
    <collision><origin xyz="0 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.8" length="39.8"/></geometry></collision>
    <collision><origin xyz="0 0 3.5" rpy="0 0 0"/><geometry><box size="2 70 2"/></geometry></collision>
    <collision><origin xyz="-11 0 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="2.1" length="16"/></geometry></collision>
  </link>
  <link name="front_port_top_x"/>
  <joint name="front_port_top_x_joint" type="fixed"><parent link="hull"/><child link="front_port_top_x"/><origin xyz="14 2 2" rpy="0 0 0"/></joint>
  <link name="front_port_top_y"/>
  <joint name="front_port_top_y_joint" type="fixed"><parent link="hull"/><child link="front_port_top_y"/><origin xyz="14 2 2" rpy="0 0 0"/></joint>
  <link name="front_port_top_z"/>
  <joint name="front_port_top_z_joint" type="fixed"><parent link="hull"/><child link="front_port_top_z"/><origin xyz="14 2 2" rpy="0 0 0"/></joint>
  <link name="front_port_bottom_x"/>
  <joint name="front_port_bottom_x_joint" type="fixed"><parent link="hull"/><child link="front_port_bottom_x"/><origin xyz="14 2 -2" rpy="0 0 0"/></joint>
  <link name="front_port_bottom_y"/>
  <joint name="front_port_bottom_y_joint" type="fixed"><parent link="hull"/><child link="front_port_bottom_y"/><origin xyz="14 2 -2" rpy="0 0 0"/></joint>
  <link name="front_port_bottom_z"/>
  <joint name="front_port_bottom_z_joint" type="fixed"><parent link="hull"/><child link="front_port_bottom_z"/><origin xyz="14 2 -2" rpy="0 0 0"/></joint>
  <link name="front_starboard_top_x"/>
  <joint name="front_starboard_top_x_joint" type="fixed"><parent link="hull"/><child link="front_starboard_top_x"/><origin xyz="14 -2 2" rpy="0 0 0"/></joint>
  <link name="front_starboard_top_y"/>
  <joint name="front_starboard_top_y_joint" type="fixed"><parent link="hull"/><child link="front_starboard_top_y"/><origin xyz="14 -2 2" rpy="0 0 0"/></joint>
  <link name="front_starboard_top_z"/>
  <joint name="front_starboard_top_z_joint" type="fixed"><parent link="hull"/><child link="front_starboard_top_z"/><origin xyz="14 -2 2" rpy="0 0 0"/></joint>
  <link name="front_starboard_bottom_x"/>
  <joint name="front_starboard_bottom_x_joint" type="fixed"><parent link="hull"/><child link="front_starboard_bottom_x"/><origin xyz="14 -2 -2" rpy="0 0 0"/></joint>
  <link name="front_starboard_bottom_y"/>
  <joint name="front_starboard_bottom_y_joint" type="fixed"><parent link="hull"/><child link="front_starboard_bottom_y"/><origin xyz="14 -2 -2" rpy="0 0 0"/></joint>
  <link name="front_starboard_bottom_z"/>
  <joint name="front_starboard_bottom_z_joint" type="fixed"><parent link="hull"/><child link="front_starboard_bottom_z"/><origin xyz="14 -2 -2" rpy="0 0 0"/></joint>
  <link name="rear_port_top_x"/>
  <joint name="rear_port_top_x_joint" type="fixed"><parent link="hull"/><child link="rear_port_top_x"/><origin xyz="-14 2 2" rpy="0 0 0"/></joint>
  <link name="rear_port_top_y"/>
  <joint name="rear_port_top_y_joint" type="fixed"><parent link="hull"/><child link="rear_port_top_y"/><origin xyz="-14 2 2" rpy="0 0 0"/></joint>
  <link name="rear_port_top_z"/>
  <joint name="rear_port_top_z_joint" type="fixed"><parent link="hull"/><child link="rear_port_top_z"/><origin xyz="-14 2 2" rpy="0 0 0"/></joint>
  <link name="rear_port_bottom_x"/>
  <joint name="rear_port_bottom_x_joint" type="fixed"><parent link="hull"/><child link="rear_port_bottom_x"/><origin xyz="-14 2 -2" rpy="0 0 0"/></joint>
  <link name="rear_port_bottom_y"/>
  <joint name="rear_port_bottom_y_joint" type="fixed"><parent link="hull"/><child link="rear_port_bottom_y"/><origin xyz="-14 2 -2" rpy="0 0 0"/></joint>
  <link name="rear_port_bottom_z"/>
  <joint name="rear_port_bottom_z_joint" type="fixed"><parent link="hull"/><child link="rear_port_bottom_z"/><origin xyz="-14 2 -2" rpy="0 0 0"/></joint>
  <link name="rear_starboard_top_x"/>
  <joint name="rear_starboard_top_x_joint" type="fixed"><parent link="hull"/><child link="rear_starboard_top_x"/><origin xyz="-14 -2 2" rpy="0 0 0"/></joint>
  <link name="rear_starboard_top_y"/>
  <joint name="rear_starboard_top_y_joint" type="fixed"><parent link="hull"/><child link="rear_starboard_top_y"/><origin xyz="-14 -2 2" rpy="0 0 0"/></joint>
  <link name="rear_starboard_top_z"/>
  <joint name="rear_starboard_top_z_joint" type="fixed"><parent link="hull"/><child link="rear_starboard_top_z"/><origin xyz="-14 -2 2" rpy="0 0 0"/></joint>
  <link name="rear_starboard_bottom_x"/>
  <joint name="rear_starboard_bottom_x_joint" type="fixed"><parent link="hull"/><child link="rear_starboard_bottom_x"/><origin xyz="-14 -2 -2" rpy="0 0 0"/></joint>
  <link name="rear_starboard_bottom_y"/>
  <joint name="rear_starboard_bottom_y_joint" type="fixed"><parent link="hull"/><child link="rear_starboard_bottom_y"/><origin xyz="-14 -2 -2" rpy="0 0 0"/></joint>
  <link name="rear_starboard_bottom_z"/>
  <joint name="rear_starboard_bottom_z_joint" type="fixed"><parent link="hull"/><child link="rear_starboard_bottom_z"/><origin xyz="-14 -2 -2" rpy="0 0 0"/></joint>
  <link name="forward"/>
  <joint name="forward_joint" type="fixed"><parent link="hull"/><child link="forward"/><origin xyz="-19.9 0 0" rpy="0 0 3.141592653589793"/></joint>
  <link name="aft"/>
  <joint name="aft_joint" type="fixed"><parent link="hull"/><child link="aft"/><origin xyz="19.9 0 0" rpy="0 0 0"/></joint>
  <link name="side"/>
  <joint name="side_joint" type="fixed"><parent link="hull"/><child link="side"/><origin xyz="-11 8 0" rpy="0 0 1.5707963267948966"/></joint>
  <link name="ring"/>
  <joint name="ring_joint" type="fixed"><parent link="hull"/><child link="ring"/><origin xyz="-11 -8 0" rpy="0 0 -1.5707963267948966"/></joint>
  <sim3d>
    <thruster link="front_port_top_x" max_thrust="4000" axis="-1 0 0" min_on_time="0.02"/>
    <thruster link="front_port_top_y" max_thrust="4000" axis="0 -1 0" min_on_time="0.02"/>
    <thruster link="front_port_top_z" max_thrust="4000" axis="0 0 -1" min_on_time="0.02"/>
    <thruster link="front_port_bottom_x" max_thrust="4000" axis="-1 0 0" min_on_time="0.02"/>
    <thruster link="front_port_bottom_y" max_thrust="4000" axis="0 -1 0" min_on_time="0.02"/>
    <thruster link="front_port_bottom_z" max_thrust="4000" axis="0 0 1" min_on_time="0.02"/>
    <thruster link="front_starboard_top_x" max_thrust="4000" axis="-1 0 0" min_on_time="0.02"/>
    <thruster link="front_starboard_top_y" max_thrust="4000" axis="0 1 0" min_on_time="0.02"/>
    <thruster link="front_starboard_top_z" max_thrust="4000" axis="0 0 -1" min_on_time="0.02"/>
    <thruster link="front_starboard_bottom_x" max_thrust="4000" axis="-1 0 0" min_on_time="0.02"/>
    <thruster link="front_starboard_bottom_y" max_thrust="4000" axis="0 1 0" min_on_time="0.02"/>
    <thruster link="front_starboard_bottom_z" max_thrust="4000" axis="0 0 1" min_on_time="0.02"/>
    <thruster link="rear_port_top_x" max_thrust="4000" axis="1 0 0" min_on_time="0.02"/>
    <thruster link="rear_port_top_y" max_thrust="4000" axis="0 -1 0" min_on_time="0.02"/>
    <thruster link="rear_port_top_z" max_thrust="4000" axis="0 0 -1" min_on_time="0.02"/>
    <thruster link="rear_port_bottom_x" max_thrust="4000" axis="1 0 0" min_on_time="0.02"/>
    <thruster link="rear_port_bottom_y" max_thrust="4000" axis="0 -1 0" min_on_time="0.02"/>
    <thruster link="rear_port_bottom_z" max_thrust="4000" axis="0 0 1" min_on_time="0.02"/>
    <thruster link="rear_starboard_top_x" max_thrust="4000" axis="1 0 0" min_on_time="0.02"/>
    <thruster link="rear_starboard_top_y" max_thrust="4000" axis="0 1 0" min_on_time="0.02"/>
    <thruster link="rear_starboard_top_z" max_thrust="4000" axis="0 0 -1" min_on_time="0.02"/>
    <thruster link="rear_starboard_bottom_x" max_thrust="4000" axis="1 0 0" min_on_time="0.02"/>
    <thruster link="rear_starboard_bottom_y" max_thrust="4000" axis="0 1 0" min_on_time="0.02"/>
    <thruster link="rear_starboard_bottom_z" max_thrust="4000" axis="0 0 1" min_on_time="0.02"/>
    <port link="forward" kind="drogue" diameter="0.8"/>
    <port link="aft" kind="drogue" diameter="0.8"/>
    <port link="side" kind="drogue" diameter="0.8"/>
    <port link="ring" kind="ring" diameter="1.2"/>
  </sim3d>
</robot>
