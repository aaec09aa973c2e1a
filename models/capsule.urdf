<?xml version="1.0"?>
<robot name="capsule">
  <link name="hull">
    <inertial>
      <origin xyz="0.010483870967742 0 0"/>
      <mass value="14880"/>
      <inertia ixx="39076.6566704" ixy="0" ixz="0" iyy="70768.695426529" iyz="0" izz="68852.638756129"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/capsule_hull.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/capsule_hull_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <link name="port_wing">
    <inertial>
      <origin xyz="-1.3 3.825 0"/>
      <mass value="60"/>
      <inertia ixx="83.8341648" ixy="0" ixz="0" iyy="13.4345448" iyz="0" izz="93.62538"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/capsule_port_wing.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/capsule_port_wing_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="port_wing_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_wing"/>
  </joint>
  <link name="starboard_wing">
    <inertial>
      <origin xyz="-1.3 -3.825 0"/>
      <mass value="60"/>
      <inertia ixx="83.8341648" ixy="0" ixz="0" iyy="13.4345448" iyz="0" izz="93.62538"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/capsule_starboard_wing.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/capsule_starboard_wing_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="starboard_wing_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_wing"/>
  </joint>
  <link name="front_port_top_x"/>
  <joint name="front_port_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_x"/>
    <origin xyz="1.8838 1.5 1.5"/>
  </joint>
  <link name="front_port_top_y"/>
  <joint name="front_port_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_y"/>
    <origin xyz="1.5 1.8838 1.5"/>
  </joint>
  <link name="front_port_top_z"/>
  <joint name="front_port_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_z"/>
    <origin xyz="1.5 1.5 1.8838"/>
  </joint>
  <link name="front_port_bottom_x"/>
  <joint name="front_port_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_x"/>
    <origin xyz="1.8838 1.5 -1.5"/>
  </joint>
  <link name="front_port_bottom_y"/>
  <joint name="front_port_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_y"/>
    <origin xyz="1.5 1.8838 -1.5"/>
  </joint>
  <link name="front_port_bottom_z"/>
  <joint name="front_port_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_z"/>
    <origin xyz="1.5 1.5 -1.8838"/>
  </joint>
  <link name="front_starboard_top_x"/>
  <joint name="front_starboard_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_x"/>
    <origin xyz="1.8838 -1.5 1.5"/>
  </joint>
  <link name="front_starboard_top_y"/>
  <joint name="front_starboard_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_y"/>
    <origin xyz="1.5 -1.8838 1.5"/>
  </joint>
  <link name="front_starboard_top_z"/>
  <joint name="front_starboard_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_z"/>
    <origin xyz="1.5 -1.5 1.8838"/>
  </joint>
  <link name="front_starboard_bottom_x"/>
  <joint name="front_starboard_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_x"/>
    <origin xyz="1.8838 -1.5 -1.5"/>
  </joint>
  <link name="front_starboard_bottom_y"/>
  <joint name="front_starboard_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_y"/>
    <origin xyz="1.5 -1.8838 -1.5"/>
  </joint>
  <link name="front_starboard_bottom_z"/>
  <joint name="front_starboard_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_z"/>
    <origin xyz="1.5 -1.5 -1.8838"/>
  </joint>
  <link name="rear_port_top_x"/>
  <joint name="rear_port_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_x"/>
    <origin xyz="-1.8838 1.5 1.5"/>
  </joint>
  <link name="rear_port_top_y"/>
  <joint name="rear_port_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_y"/>
    <origin xyz="-1.5 1.8838 1.5"/>
  </joint>
  <link name="rear_port_top_z"/>
  <joint name="rear_port_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_z"/>
    <origin xyz="-1.5 1.5 1.8838"/>
  </joint>
  <link name="rear_port_bottom_x"/>
  <joint name="rear_port_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_x"/>
    <origin xyz="-1.8838 1.5 -1.5"/>
  </joint>
  <link name="rear_port_bottom_y"/>
  <joint name="rear_port_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_y"/>
    <origin xyz="-1.5 1.8838 -1.5"/>
  </joint>
  <link name="rear_port_bottom_z"/>
  <joint name="rear_port_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_z"/>
    <origin xyz="-1.5 1.5 -1.8838"/>
  </joint>
  <link name="rear_starboard_top_x"/>
  <joint name="rear_starboard_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_x"/>
    <origin xyz="-1.8838 -1.5 1.5"/>
  </joint>
  <link name="rear_starboard_top_y"/>
  <joint name="rear_starboard_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_y"/>
    <origin xyz="-1.5 -1.8838 1.5"/>
  </joint>
  <link name="rear_starboard_top_z"/>
  <joint name="rear_starboard_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_z"/>
    <origin xyz="-1.5 -1.5 1.8838"/>
  </joint>
  <link name="rear_starboard_bottom_x"/>
  <joint name="rear_starboard_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_x"/>
    <origin xyz="-1.8838 -1.5 -1.5"/>
  </joint>
  <link name="rear_starboard_bottom_y"/>
  <joint name="rear_starboard_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_y"/>
    <origin xyz="-1.5 -1.8838 -1.5"/>
  </joint>
  <link name="rear_starboard_bottom_z"/>
  <joint name="rear_starboard_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_z"/>
    <origin xyz="-1.5 -1.5 -1.8838"/>
  </joint>
  <link name="nose"/>
  <joint name="nose_joint" type="fixed">
    <parent link="hull"/>
    <child link="nose"/>
    <origin xyz="3.42 0 0"/>
  </joint>
  <link name="aft"/>
  <joint name="aft_joint" type="fixed">
    <parent link="hull"/>
    <child link="aft"/>
    <origin xyz="-3.4 0 0" rpy="0 0 3.141592653589793"/>
  </joint>
  <sim3d version="1">
    <port link="nose" kind="probe" diameter="0.8"/>
    <port link="aft" kind="ring" diameter="1.2"/>
    <thruster link="front_port_top_x" axis="-1 0 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="front_port_top_y" axis="0 -1 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="front_port_top_z" axis="0 0 -1" max_thrust="400" min_on_time="0.02"/>
    <thruster link="front_port_bottom_x" axis="-1 0 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="front_port_bottom_y" axis="0 -1 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="front_port_bottom_z" axis="0 0 1" max_thrust="400" min_on_time="0.02"/>
    <thruster link="front_starboard_top_x" axis="-1 0 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="front_starboard_top_y" axis="0 1 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="front_starboard_top_z" axis="0 0 -1" max_thrust="400" min_on_time="0.02"/>
    <thruster link="front_starboard_bottom_x" axis="-1 0 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="front_starboard_bottom_y" axis="0 1 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="front_starboard_bottom_z" axis="0 0 1" max_thrust="400" min_on_time="0.02"/>
    <thruster link="rear_port_top_x" axis="1 0 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="rear_port_top_y" axis="0 -1 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="rear_port_top_z" axis="0 0 -1" max_thrust="400" min_on_time="0.02"/>
    <thruster link="rear_port_bottom_x" axis="1 0 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="rear_port_bottom_y" axis="0 -1 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="rear_port_bottom_z" axis="0 0 1" max_thrust="400" min_on_time="0.02"/>
    <thruster link="rear_starboard_top_x" axis="1 0 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="rear_starboard_top_y" axis="0 1 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="rear_starboard_top_z" axis="0 0 -1" max_thrust="400" min_on_time="0.02"/>
    <thruster link="rear_starboard_bottom_x" axis="1 0 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="rear_starboard_bottom_y" axis="0 1 0" max_thrust="400" min_on_time="0.02"/>
    <thruster link="rear_starboard_bottom_z" axis="0 0 1" max_thrust="400" min_on_time="0.02"/>
  </sim3d>
</robot>
