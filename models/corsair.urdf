<?xml version="1.0"?>
<robot name="corsair">
  <link name="hull">
    <inertial>
      <mass value="40000"/>
      <inertia ixx="300000" ixy="0" ixz="0" iyy="1100000" iyz="0" izz="1300000"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/corsair_hull.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/corsair_hull_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <link name="front_port_top_x"/>
  <joint name="front_port_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_x"/>
    <origin xyz="5.7272 5.5 2.4"/>
  </joint>
  <link name="front_port_top_y"/>
  <joint name="front_port_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_y"/>
    <origin xyz="5 6.2272 2.4"/>
  </joint>
  <link name="front_port_top_z"/>
  <joint name="front_port_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_z"/>
    <origin xyz="5 5.5 3.1272"/>
  </joint>
  <link name="front_port_bottom_x"/>
  <joint name="front_port_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_x"/>
    <origin xyz="5.7272 5.5 -2.4"/>
  </joint>
  <link name="front_port_bottom_y"/>
  <joint name="front_port_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_y"/>
    <origin xyz="5 6.2272 -2.4"/>
  </joint>
  <link name="front_port_bottom_z"/>
  <joint name="front_port_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_z"/>
    <origin xyz="5 5.5 -3.1272"/>
  </joint>
  <link name="front_starboard_top_x"/>
  <joint name="front_starboard_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_x"/>
    <origin xyz="5.7272 -5.5 2.4"/>
  </joint>
  <link name="front_starboard_top_y"/>
  <joint name="front_starboard_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_y"/>
    <origin xyz="5 -6.2272 2.4"/>
  </joint>
  <link name="front_starboard_top_z"/>
  <joint name="front_starboard_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_z"/>
    <origin xyz="5 -5.5 3.1272"/>
  </joint>
  <link name="front_starboard_bottom_x"/>
  <joint name="front_starboard_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_x"/>
    <origin xyz="5.7272 -5.5 -2.4"/>
  </joint>
  <link name="front_starboard_bottom_y"/>
  <joint name="front_starboard_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_y"/>
    <origin xyz="5 -6.2272 -2.4"/>
  </joint>
  <link name="front_starboard_bottom_z"/>
  <joint name="front_starboard_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_z"/>
    <origin xyz="5 -5.5 -3.1272"/>
  </joint>
  <link name="rear_port_top_x"/>
  <joint name="rear_port_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_x"/>
    <origin xyz="-5.7272 5.5 2.4"/>
  </joint>
  <link name="rear_port_top_y"/>
  <joint name="rear_port_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_y"/>
    <origin xyz="-5 6.2272 2.4"/>
  </joint>
  <link name="rear_port_top_z"/>
  <joint name="rear_port_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_z"/>
    <origin xyz="-5 5.5 3.1272"/>
  </joint>
  <link name="rear_port_bottom_x"/>
  <joint name="rear_port_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_x"/>
    <origin xyz="-5.7272 5.5 -2.4"/>
  </joint>
  <link name="rear_port_bottom_y"/>
  <joint name="rear_port_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_y"/>
    <origin xyz="-5 6.2272 -2.4"/>
  </joint>
  <link name="rear_port_bottom_z"/>
  <joint name="rear_port_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_z"/>
    <origin xyz="-5 5.5 -3.1272"/>
  </joint>
  <link name="rear_starboard_top_x"/>
  <joint name="rear_starboard_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_x"/>
    <origin xyz="-5.7272 -5.5 2.4"/>
  </joint>
  <link name="rear_starboard_top_y"/>
  <joint name="rear_starboard_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_y"/>
    <origin xyz="-5 -6.2272 2.4"/>
  </joint>
  <link name="rear_starboard_top_z"/>
  <joint name="rear_starboard_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_z"/>
    <origin xyz="-5 -5.5 3.1272"/>
  </joint>
  <link name="rear_starboard_bottom_x"/>
  <joint name="rear_starboard_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_x"/>
    <origin xyz="-5.7272 -5.5 -2.4"/>
  </joint>
  <link name="rear_starboard_bottom_y"/>
  <joint name="rear_starboard_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_y"/>
    <origin xyz="-5 -6.2272 -2.4"/>
  </joint>
  <link name="rear_starboard_bottom_z"/>
  <joint name="rear_starboard_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_z"/>
    <origin xyz="-5 -5.5 -3.1272"/>
  </joint>
  <link name="bow_kicker"/>
  <joint name="bow_kicker_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_kicker"/>
    <origin xyz="8 -2.164 0"/>
  </joint>
  <link name="stern_kicker"/>
  <joint name="stern_kicker_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_kicker"/>
    <origin xyz="-8 2.664 0"/>
  </joint>
  <link name="main"/>
  <joint name="main_joint" type="fixed">
    <parent link="hull"/>
    <child link="main"/>
    <origin xyz="-11.55 0 0"/>
  </joint>
  <link name="nose"/>
  <joint name="nose_joint" type="fixed">
    <parent link="hull"/>
    <child link="nose"/>
    <origin xyz="12 0 0"/>
  </joint>
  <sim3d version="1">
    <port link="nose" kind="probe" diameter="0.8"/>
    <thruster link="front_port_top_x" axis="-1 0 0" max_thrust="10000"/>
    <thruster link="front_port_top_y" axis="0 -1 0" max_thrust="10000"/>
    <thruster link="front_port_top_z" axis="0 0 -1" max_thrust="10000"/>
    <thruster link="front_port_bottom_x" axis="-1 0 0" max_thrust="10000"/>
    <thruster link="front_port_bottom_y" axis="0 -1 0" max_thrust="10000"/>
    <thruster link="front_port_bottom_z" axis="0 0 1" max_thrust="10000"/>
    <thruster link="front_starboard_top_x" axis="-1 0 0" max_thrust="10000"/>
    <thruster link="front_starboard_top_y" axis="0 1 0" max_thrust="10000"/>
    <thruster link="front_starboard_top_z" axis="0 0 -1" max_thrust="10000"/>
    <thruster link="front_starboard_bottom_x" axis="-1 0 0" max_thrust="10000"/>
    <thruster link="front_starboard_bottom_y" axis="0 1 0" max_thrust="10000"/>
    <thruster link="front_starboard_bottom_z" axis="0 0 1" max_thrust="10000"/>
    <thruster link="rear_port_top_x" axis="1 0 0" max_thrust="10000"/>
    <thruster link="rear_port_top_y" axis="0 -1 0" max_thrust="10000"/>
    <thruster link="rear_port_top_z" axis="0 0 -1" max_thrust="10000"/>
    <thruster link="rear_port_bottom_x" axis="1 0 0" max_thrust="10000"/>
    <thruster link="rear_port_bottom_y" axis="0 -1 0" max_thrust="10000"/>
    <thruster link="rear_port_bottom_z" axis="0 0 1" max_thrust="10000"/>
    <thruster link="rear_starboard_top_x" axis="1 0 0" max_thrust="10000"/>
    <thruster link="rear_starboard_top_y" axis="0 1 0" max_thrust="10000"/>
    <thruster link="rear_starboard_top_z" axis="0 0 -1" max_thrust="10000"/>
    <thruster link="rear_starboard_bottom_x" axis="1 0 0" max_thrust="10000"/>
    <thruster link="rear_starboard_bottom_y" axis="0 1 0" max_thrust="10000"/>
    <thruster link="rear_starboard_bottom_z" axis="0 0 1" max_thrust="10000"/>
    <thruster link="bow_kicker" axis="0 1 0" max_thrust="25000"/>
    <thruster link="stern_kicker" axis="0 -1 0" max_thrust="25000"/>
    <thruster link="main" axis="1 0 0" max_thrust="1200000" role="main"/>
  </sim3d>
</robot>
