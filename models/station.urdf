<?xml version="1.0"?>
<robot name="station">
  <link name="hull">
    <inertial>
      <origin xyz="-0.12062937062937 0 -0.071328671328671"/>
      <mass value="343200"/>
      <inertia ixx="111243214.43249" ixy="0" ixz="151993.00699301" iyy="60997242.201115" iyz="0" izz="161539434.21869"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/station_hull.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/station_hull_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <link name="port_radiator">
    <inertial>
      <origin xyz="11.1 11 3.6"/>
      <mass value="1000"/>
      <inertia ixx="3866.6666666667" ixy="0" ixz="0" iyy="12013.333333333" iyz="0" izz="15853.333333333"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/station_port_radiator.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/station_port_radiator_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="port_radiator_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_radiator"/>
  </joint>
  <link name="port_inner_top_wing">
    <inertial>
      <origin xyz="4 20 13.4"/>
      <mass value="600"/>
      <inertia ixx="14323.263538" ixy="0" ixz="0" iyy="12456.3688" iyz="0" izz="2130.632338"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/station_port_inner_top_wing.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/station_port_inner_top_wing_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="port_inner_top_wing_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_inner_top_wing"/>
  </joint>
  <link name="port_inner_bottom_wing">
    <inertial>
      <origin xyz="4 20 -6.2"/>
      <mass value="600"/>
      <inertia ixx="14323.263538" ixy="0" ixz="0" iyy="12456.3688" iyz="0" izz="2130.632338"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/station_port_inner_bottom_wing.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/station_port_inner_bottom_wing_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="port_inner_bottom_wing_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_inner_bottom_wing"/>
  </joint>
  <link name="port_outer_top_wing">
    <inertial>
      <origin xyz="4 28 13.4"/>
      <mass value="600"/>
      <inertia ixx="14323.263538" ixy="0" ixz="0" iyy="12456.3688" iyz="0" izz="2130.632338"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/station_port_outer_top_wing.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/station_port_outer_top_wing_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="port_outer_top_wing_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_outer_top_wing"/>
  </joint>
  <link name="port_outer_bottom_wing">
    <inertial>
      <origin xyz="4 28 -6.2"/>
      <mass value="600"/>
      <inertia ixx="14323.263538" ixy="0" ixz="0" iyy="12456.3688" iyz="0" izz="2130.632338"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/station_port_outer_bottom_wing.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/station_port_outer_bottom_wing_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="port_outer_bottom_wing_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_outer_bottom_wing"/>
  </joint>
  <link name="starboard_radiator">
    <inertial>
      <origin xyz="11.1 -11 3.6"/>
      <mass value="1000"/>
      <inertia ixx="3866.6666666667" ixy="0" ixz="0" iyy="12013.333333333" iyz="0" izz="15853.333333333"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/station_starboard_radiator.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/station_starboard_radiator_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="starboard_radiator_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_radiator"/>
  </joint>
  <link name="starboard_inner_top_wing">
    <inertial>
      <origin xyz="4 -20 13.4"/>
      <mass value="600"/>
      <inertia ixx="14323.263538" ixy="0" ixz="0" iyy="12456.3688" iyz="0" izz="2130.632338"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/station_starboard_inner_top_wing.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/station_starboard_inner_top_wing_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="starboard_inner_top_wing_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_inner_top_wing"/>
  </joint>
  <link name="starboard_inner_bottom_wing">
    <inertial>
      <origin xyz="4 -20 -6.2"/>
      <mass value="600"/>
      <inertia ixx="14323.263538" ixy="0" ixz="0" iyy="12456.3688" iyz="0" izz="2130.632338"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/station_starboard_inner_bottom_wing.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/station_starboard_inner_bottom_wing_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="starboard_inner_bottom_wing_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_inner_bottom_wing"/>
  </joint>
  <link name="starboard_outer_top_wing">
    <inertial>
      <origin xyz="4 -28 13.4"/>
      <mass value="600"/>
      <inertia ixx="14323.263538" ixy="0" ixz="0" iyy="12456.3688" iyz="0" izz="2130.632338"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/station_starboard_outer_top_wing.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/station_starboard_outer_top_wing_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="starboard_outer_top_wing_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_outer_top_wing"/>
  </joint>
  <link name="starboard_outer_bottom_wing">
    <inertial>
      <origin xyz="4 -28 -6.2"/>
      <mass value="600"/>
      <inertia ixx="14323.263538" ixy="0" ixz="0" iyy="12456.3688" iyz="0" izz="2130.632338"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/station_starboard_outer_bottom_wing.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/station_starboard_outer_bottom_wing_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="starboard_outer_bottom_wing_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_outer_bottom_wing"/>
  </joint>
  <link name="forward"/>
  <joint name="forward_joint" type="fixed">
    <parent link="hull"/>
    <child link="forward"/>
    <origin xyz="-19.9 0 0" rpy="0 0 3.141592653589793"/>
  </joint>
  <link name="aft"/>
  <joint name="aft_joint" type="fixed">
    <parent link="hull"/>
    <child link="aft"/>
    <origin xyz="19.9 0 0"/>
  </joint>
  <link name="side"/>
  <joint name="side_joint" type="fixed">
    <parent link="hull"/>
    <child link="side"/>
    <origin xyz="-11 8 0" rpy="0 0 1.5707963267948968"/>
  </joint>
  <link name="ring"/>
  <joint name="ring_joint" type="fixed">
    <parent link="hull"/>
    <child link="ring"/>
    <origin xyz="-11 -8 0" rpy="0 0 -1.5707963267948968"/>
  </joint>
  <link name="small"/>
  <joint name="small_joint" type="fixed">
    <parent link="hull"/>
    <child link="small"/>
    <origin xyz="-11 0 3" rpy="0 -1.5707963267948963 0"/>
  </joint>
  <link name="front_port_top_x"/>
  <joint name="front_port_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_x"/>
    <origin xyz="15.7272 1.85 1.85"/>
  </joint>
  <link name="front_port_top_y"/>
  <joint name="front_port_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_y"/>
    <origin xyz="15 2.5772 1.85"/>
  </joint>
  <link name="front_port_top_z"/>
  <joint name="front_port_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_z"/>
    <origin xyz="15 1.85 2.5772"/>
  </joint>
  <link name="front_port_bottom_x"/>
  <joint name="front_port_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_x"/>
    <origin xyz="15.7272 1.85 -1.85"/>
  </joint>
  <link name="front_port_bottom_y"/>
  <joint name="front_port_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_y"/>
    <origin xyz="15 2.5772 -1.85"/>
  </joint>
  <link name="front_port_bottom_z"/>
  <joint name="front_port_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_z"/>
    <origin xyz="15 1.85 -2.5772"/>
  </joint>
  <link name="front_starboard_top_x"/>
  <joint name="front_starboard_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_x"/>
    <origin xyz="15.7272 -1.85 1.85"/>
  </joint>
  <link name="front_starboard_top_y"/>
  <joint name="front_starboard_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_y"/>
    <origin xyz="15 -2.5772 1.85"/>
  </joint>
  <link name="front_starboard_top_z"/>
  <joint name="front_starboard_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_z"/>
    <origin xyz="15 -1.85 2.5772"/>
  </joint>
  <link name="front_starboard_bottom_x"/>
  <joint name="front_starboard_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_x"/>
    <origin xyz="15.7272 -1.85 -1.85"/>
  </joint>
  <link name="front_starboard_bottom_y"/>
  <joint name="front_starboard_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_y"/>
    <origin xyz="15 -2.5772 -1.85"/>
  </joint>
  <link name="front_starboard_bottom_z"/>
  <joint name="front_starboard_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_z"/>
    <origin xyz="15 -1.85 -2.5772"/>
  </joint>
  <link name="rear_port_top_x"/>
  <joint name="rear_port_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_x"/>
    <origin xyz="-15.7272 1.85 1.85"/>
  </joint>
  <link name="rear_port_top_y"/>
  <joint name="rear_port_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_y"/>
    <origin xyz="-15 2.5772 1.85"/>
  </joint>
  <link name="rear_port_top_z"/>
  <joint name="rear_port_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_z"/>
    <origin xyz="-15 1.85 2.5772"/>
  </joint>
  <link name="rear_port_bottom_x"/>
  <joint name="rear_port_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_x"/>
    <origin xyz="-15.7272 1.85 -1.85"/>
  </joint>
  <link name="rear_port_bottom_y"/>
  <joint name="rear_port_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_y"/>
    <origin xyz="-15 2.5772 -1.85"/>
  </joint>
  <link name="rear_port_bottom_z"/>
  <joint name="rear_port_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_z"/>
    <origin xyz="-15 1.85 -2.5772"/>
  </joint>
  <link name="rear_starboard_top_x"/>
  <joint name="rear_starboard_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_x"/>
    <origin xyz="-15.7272 -1.85 1.85"/>
  </joint>
  <link name="rear_starboard_top_y"/>
  <joint name="rear_starboard_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_y"/>
    <origin xyz="-15 -2.5772 1.85"/>
  </joint>
  <link name="rear_starboard_top_z"/>
  <joint name="rear_starboard_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_z"/>
    <origin xyz="-15 -1.85 2.5772"/>
  </joint>
  <link name="rear_starboard_bottom_x"/>
  <joint name="rear_starboard_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_x"/>
    <origin xyz="-15.7272 -1.85 -1.85"/>
  </joint>
  <link name="rear_starboard_bottom_y"/>
  <joint name="rear_starboard_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_y"/>
    <origin xyz="-15 -2.5772 -1.85"/>
  </joint>
  <link name="rear_starboard_bottom_z"/>
  <joint name="rear_starboard_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_z"/>
    <origin xyz="-15 -1.85 -2.5772"/>
  </joint>
  <link name="port_tip_up"/>
  <joint name="port_tip_up_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_tip_up"/>
    <origin xyz="4 33.7 5.125"/>
  </joint>
  <link name="port_tip_down"/>
  <joint name="port_tip_down_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_tip_down"/>
    <origin xyz="4 33.7 2.075"/>
  </joint>
  <link name="starboard_tip_up"/>
  <joint name="starboard_tip_up_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_tip_up"/>
    <origin xyz="4 -33.7 5.125"/>
  </joint>
  <link name="starboard_tip_down"/>
  <joint name="starboard_tip_down_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_tip_down"/>
    <origin xyz="4 -33.7 2.075"/>
  </joint>
  <sim3d version="1">
    <port link="forward" kind="drogue" diameter="0.8"/>
    <port link="aft" kind="drogue" diameter="0.8"/>
    <port link="side" kind="drogue" diameter="0.8"/>
    <port link="ring" kind="ring" diameter="1.2"/>
    <port link="small" kind="drogue" diameter="0.16"/>
    <thruster link="front_port_top_x" axis="-1 0 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="front_port_top_y" axis="0 -1 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="front_port_top_z" axis="0 0 -1" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="front_port_bottom_x" axis="-1 0 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="front_port_bottom_y" axis="0 -1 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="front_port_bottom_z" axis="0 0 1" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="front_starboard_top_x" axis="-1 0 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="front_starboard_top_y" axis="0 1 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="front_starboard_top_z" axis="0 0 -1" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="front_starboard_bottom_x" axis="-1 0 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="front_starboard_bottom_y" axis="0 1 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="front_starboard_bottom_z" axis="0 0 1" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="rear_port_top_x" axis="1 0 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="rear_port_top_y" axis="0 -1 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="rear_port_top_z" axis="0 0 -1" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="rear_port_bottom_x" axis="1 0 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="rear_port_bottom_y" axis="0 -1 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="rear_port_bottom_z" axis="0 0 1" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="rear_starboard_top_x" axis="1 0 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="rear_starboard_top_y" axis="0 1 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="rear_starboard_top_z" axis="0 0 -1" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="rear_starboard_bottom_x" axis="1 0 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="rear_starboard_bottom_y" axis="0 1 0" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="rear_starboard_bottom_z" axis="0 0 1" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="port_tip_up" axis="0 0 -1" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="port_tip_down" axis="0 0 1" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="starboard_tip_up" axis="0 0 -1" max_thrust="4000" min_on_time="0.02"/>
    <thruster link="starboard_tip_down" axis="0 0 1" max_thrust="4000" min_on_time="0.02"/>
  </sim3d>
</robot>
