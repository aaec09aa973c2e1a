<?xml version="1.0"?>
<robot name="capsule">
  <link name="hull">
    <inertial><mass value="15000"/><inertia ixx="41000" iyy="71000" izz="71000" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="-0.6 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="1.9" length="5"/></geometry></collision>
    <collision><origin xyz="0.01 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.7" length="6.82"/></geometry></collision>
  </link>
  <link name="front_port_top_x"/>
  <joint name="front_port_top_x_joint" type="fixed"><parent link="hull"/><child link="front_port_top_x"/><origin xyz="1.5 1.5 1.5" rpy="0 0 0"/></joint>
  <link name="front_port_top_y"/>
  <joint name="front_port_top_y_joint" type="fixed"><parent link="hull"/><child link="front_port_top_y"/><origin xyz="1.5 1.5 1.5" rpy="0 0 0"/></joint>
  <link name="front_port_top_z"/>
  <joint name="front_port_top_z_joint" type="fixed"><parent link="hull"/><child link="front_port_top_z"/><origin xyz="1.5 1.5 1.5" rpy="0 0 0"/></joint>
  <link name="front_port_bottom_x"/>
  <joint name="front_port_bottom_x_joint" type="fixed"><parent link="hull"/><child link="front_port_bottom_x"/><origin xyz="1.5 1.5 -1.5" rpy="0 0 0"/></joint>
  <link name="front_port_bottom_y"/>
  <joint name="front_port_bottom_y_joint" type="fixed"><parent link="hull"/><child link="front_port_bottom_y"/><origin xyz="1.5 1.5 -1.5" rpy="0 0 0"/></joint>
  <link name="front_port_bottom_z"/>
  <joint name="front_port_bottom_z_joint" type="fixed"><parent link="hull"/><child link="front_port_bottom_z"/><origin xyz="1.5 1.5 -1.5" rpy="0 0 0"/></joint>
  <link name="front_starboard_top_x"/>
  <joint name="front_starboard_top_x_joint" type="fixed"><parent link="hull"/><child link="front_starboard_top_x"/><origin xyz="1.5 -1.5 1.5" rpy="0 0 0"/></joint>
  <link name="front_starboard_top_y"/>
  <joint name="front_starboard_top_y_joint" type="fixed"><parent link="hull"/><child link="front_starboard_top_y"/><origin xyz="1.5 -1.5 1.5" rpy="0 0 0"/></joint>
  <link name="front_starboard_top_z"/>
  <joint name="front_starboard_top_z_joint" type="fixed"><parent link="hull"/><child link="front_starboard_top_z"/><origin xyz="1.5 -1.5 1.5" rpy="0 0 0"/></joint>
  <link name="front_starboard_bottom_x"/>
  <joint name="front_starboard_bottom_x_joint" type="fixed"><parent link="hull"/><child link="front_starboard_bottom_x"/><origin xyz="1.5 -1.5 -1.5" rpy="0 0 0"/></joint>
  <link name="front_starboard_bottom_y"/>
  <joint name="front_starboard_bottom_y_joint" type="fixed"><parent link="hull"/><child link="front_starboard_bottom_y"/><origin xyz="1.5 -1.5 -1.5" rpy="0 0 0"/></joint>
  <link name="front_starboard_bottom_z"/>
  <joint name="front_starboard_bottom_z_joint" type="fixed"><parent link="hull"/><child link="front_starboard_bottom_z"/><origin xyz="1.5 -1.5 -1.5" rpy="0 0 0"/></joint>
  <link name="rear_port_top_x"/>
  <joint name="rear_port_top_x_joint" type="fixed"><parent link="hull"/><child link="rear_port_top_x"/><origin xyz="-1.5 1.5 1.5" rpy="0 0 0"/></joint>
  <link name="rear_port_top_y"/>
  <joint name="rear_port_top_y_joint" type="fixed"><parent link="hull"/><child link="rear_port_top_y"/><origin xyz="-1.5 1.5 1.5" rpy="0 0 0"/></joint>
  <link name="rear_port_top_z"/>
  <joint name="rear_port_top_z_joint" type="fixed"><parent link="hull"/><child link="rear_port_top_z"/><origin xyz="-1.5 1.5 1.5" rpy="0 0 0"/></joint>
  <link name="rear_port_bottom_x"/>
  <joint name="rear_port_bottom_x_joint" type="fixed"><parent link="hull"/><child link="rear_port_bottom_x"/><origin xyz="-1.5 1.5 -1.5" rpy="0 0 0"/></joint>
  <link name="rear_port_bottom_y"/>
  <joint name="rear_port_bottom_y_joint" type="fixed"><parent link="hull"/><child link="rear_port_bottom_y"/><origin xyz="-1.5 1.5 -1.5" rpy="0 0 0"/></joint>
  <link name="rear_port_bottom_z"/>
  <joint name="rear_port_bottom_z_joint" type="fixed"><parent link="hull"/><child link="rear_port_bottom_z"/><origin xyz="-1.5 1.5 -1.5" rpy="0 0 0"/></joint>
  <link name="rear_starboard_top_x"/>
  <joint name="rear_starboard_top_x_joint" type="fixed"><parent link="hull"/><child link="rear_starboard_top_x"/><origin xyz="-1.5 -1.5 1.5" rpy="0 0 0"/></joint>
  <link name="rear_starboard_top_y"/>
  <joint name="rear_starboard_top_y_joint" type="fixed"><parent link="hull"/><child link="rear_starboard_top_y"/><origin xyz="-1.5 -1.5 1.5" rpy="0 0 0"/></joint>
  <link name="rear_starboard_top_z"/>
  <joint name="rear_starboard_top_z_joint" type="fixed"><parent link="hull"/><child link="rear_starboard_top_z"/><origin xyz="-1.5 -1.5 1.5" rpy="0 0 0"/></joint>
  <link name="rear_starboard_bottom_x"/>
  <joint name="rear_starboard_bottom_x_joint" type="fixed"><parent link="hull"/><child link="rear_starboard_bottom_x"/><origin xyz="-1.5 -1.5 -1.5" rpy="0 0 0"/></joint>
  <link name="rear_starboard_bottom_y"/>
  <joint name="rear_starboard_bottom_y_joint" type="fixed"><parent link="hull"/><child link="rear_starboard_bottom_y"/><origin xyz="-1.5 -1.5 -1.5" rpy="0 0 0"/></joint>
  <link name="rear_starboard_bottom_z"/>
  <joint name="rear_starboard_bottom_z_joint" type="fixed"><parent link="hull"/><child link="rear_starboard_bottom_z"/><origin xyz="-1.5 -1.5 -1.5" rpy="0 0 0"/></joint>
  <link name="nose"/>
  <joint name="nose_joint" type="fixed"><parent link="hull"/><child link="nose"/><origin xyz="3.42 0 0" rpy="0 0 0"/></joint>
  <link name="aft"/>
  <joint name="aft_joint" type="fixed"><parent link="hull"/><child link="aft"/><origin xyz="-3.4 0 0" rpy="0 0 3.141592653589793"/></joint>
  <sim3d>
    <thruster link="front_port_top_x" max_thrust="400" axis="-1 0 0" min_on_time="0.02"/>
    <thruster link="front_port_top_y" max_thrust="400" axis="0 -1 0" min_on_time="0.02"/>
    <thruster link="front_port_top_z" max_thrust="400" axis="0 0 -1" min_on_time="0.02"/>
    <thruster link="front_port_bottom_x" max_thrust="400" axis="-1 0 0" min_on_time="0.02"/>
    <thruster link="front_port_bottom_y" max_thrust="400" axis="0 -1 0" min_on_time="0.02"/>
    <thruster link="front_port_bottom_z" max_thrust="400" axis="0 0 1" min_on_time="0.02"/>
    <thruster link="front_starboard_top_x" max_thrust="400" axis="-1 0 0" min_on_time="0.02"/>
    <thruster link="front_starboard_top_y" max_thrust="400" axis="0 1 0" min_on_time="0.02"/>
    <thruster link="front_starboard_top_z" max_thrust="400" axis="0 0 -1" min_on_time="0.02"/>
    <thruster link="front_starboard_bottom_x" max_thrust="400" axis="-1 0 0" min_on_time="0.02"/>
    <thruster link="front_starboard_bottom_y" max_thrust="400" axis="0 1 0" min_on_time="0.02"/>
    <thruster link="front_starboard_bottom_z" max_thrust="400" axis="0 0 1" min_on_time="0.02"/>
    <thruster link="rear_port_top_x" max_thrust="400" axis="1 0 0" min_on_time="0.02"/>
    <thruster link="rear_port_top_y" max_thrust="400" axis="0 -1 0" min_on_time="0.02"/>
    <thruster link="rear_port_top_z" max_thrust="400" axis="0 0 -1" min_on_time="0.02"/>
    <thruster link="rear_port_bottom_x" max_thrust="400" axis="1 0 0" min_on_time="0.02"/>
    <thruster link="rear_port_bottom_y" max_thrust="400" axis="0 -1 0" min_on_time="0.02"/>
    <thruster link="rear_port_bottom_z" max_thrust="400" axis="0 0 1" min_on_time="0.02"/>
    <thruster link="rear_starboard_top_x" max_thrust="400" axis="1 0 0" min_on_time="0.02"/>
    <thruster link="rear_starboard_top_y" max_thrust="400" axis="0 1 0" min_on_time="0.02"/>
    <thruster link="rear_starboard_top_z" max_thrust="400" axis="0 0 -1" min_on_time="0.02"/>
    <thruster link="rear_starboard_bottom_x" max_thrust="400" axis="1 0 0" min_on_time="0.02"/>
    <thruster link="rear_starboard_bottom_y" max_thrust="400" axis="0 1 0" min_on_time="0.02"/>
    <thruster link="rear_starboard_bottom_z" max_thrust="400" axis="0 0 1" min_on_time="0.02"/>
    <port link="nose" kind="probe" diameter="0.8"/>
    <port link="aft" kind="ring" diameter="1.2"/>
  </sim3d>
</robot>
