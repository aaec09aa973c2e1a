<?xml version="1.0"?>
<robot name="courier">
  <link name="hull">
    <inertial>
      <mass value="20000"/>
      <inertia ixx="30000" ixy="0" ixz="0" iyy="360000" iyz="0" izz="360000"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/courier_hull.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/courier_hull_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <link name="front_port_top_x"/>
  <joint name="front_port_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_x"/>
    <origin xyz="5.0252 1.3 1.3"/>
  </joint>
  <link name="front_port_top_y"/>
  <joint name="front_port_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_y"/>
    <origin xyz="4.5 1.8252 1.3"/>
  </joint>
  <link name="front_port_top_z"/>
  <joint name="front_port_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_z"/>
    <origin xyz="4.5 1.3 1.8252"/>
  </joint>
  <link name="front_port_bottom_x"/>
  <joint name="front_port_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_x"/>
    <origin xyz="5.0252 1.3 -1.3"/>
  </joint>
  <link name="front_port_bottom_y"/>
  <joint name="front_port_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_y"/>
    <origin xyz="4.5 1.8252 -1.3"/>
  </joint>
  <link name="front_port_bottom_z"/>
  <joint name="front_port_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_z"/>
    <origin xyz="4.5 1.3 -1.8252"/>
  </joint>
  <link name="front_starboard_top_x"/>
  <joint name="front_starboard_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_x"/>
    <origin xyz="5.0252 -1.3 1.3"/>
  </joint>
  <link name="front_starboard_top_y"/>
  <joint name="front_starboard_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_y"/>
    <origin xyz="4.5 -1.8252 1.3"/>
  </joint>
  <link name="front_starboard_top_z"/>
  <joint name="front_starboard_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_z"/>
    <origin xyz="4.5 -1.3 1.8252"/>
  </joint>
  <link name="front_starboard_bottom_x"/>
  <joint name="front_starboard_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_x"/>
    <origin xyz="5.0252 -1.3 -1.3"/>
  </joint>
  <link name="front_starboard_bottom_y"/>
  <joint name="front_starboard_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_y"/>
    <origin xyz="4.5 -1.8252 -1.3"/>
  </joint>
  <link name="front_starboard_bottom_z"/>
  <joint name="front_starboard_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_z"/>
    <origin xyz="4.5 -1.3 -1.8252"/>
  </joint>
  <link name="rear_port_top_x"/>
  <joint name="rear_port_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_x"/>
    <origin xyz="-5.9252 2.55 2.55"/>
  </joint>
  <link name="rear_port_top_y"/>
  <joint name="rear_port_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_y"/>
    <origin xyz="-5.4 3.0752 2.55"/>
  </joint>
  <link name="rear_port_top_z"/>
  <joint name="rear_port_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_z"/>
    <origin xyz="-5.4 2.55 3.0752"/>
  </joint>
  <link name="rear_port_bottom_x"/>
  <joint name="rear_port_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_x"/>
    <origin xyz="-5.9252 2.55 -2.55"/>
  </joint>
  <link name="rear_port_bottom_y"/>
  <joint name="rear_port_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_y"/>
    <origin xyz="-5.4 3.0752 -2.55"/>
  </joint>
  <link name="rear_port_bottom_z"/>
  <joint name="rear_port_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_z"/>
    <origin xyz="-5.4 2.55 -3.0752"/>
  </joint>
  <link name="rear_starboard_top_x"/>
  <joint name="rear_starboard_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_x"/>
    <origin xyz="-5.9252 -2.55 2.55"/>
  </joint>
  <link name="rear_starboard_top_y"/>
  <joint name="rear_starboard_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_y"/>
    <origin xyz="-5.4 -3.0752 2.55"/>
  </joint>
  <link name="rear_starboard_top_z"/>
  <joint name="rear_starboard_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_z"/>
    <origin xyz="-5.4 -2.55 3.0752"/>
  </joint>
  <link name="rear_starboard_bottom_x"/>
  <joint name="rear_starboard_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_x"/>
    <origin xyz="-5.9252 -2.55 -2.55"/>
  </joint>
  <link name="rear_starboard_bottom_y"/>
  <joint name="rear_starboard_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_y"/>
    <origin xyz="-5.4 -3.0752 -2.55"/>
  </joint>
  <link name="rear_starboard_bottom_z"/>
  <joint name="rear_starboard_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_z"/>
    <origin xyz="-5.4 -2.55 -3.0752"/>
  </joint>
  <link name="main"/>
  <joint name="main_joint" type="fixed">
    <parent link="hull"/>
    <child link="main"/>
    <origin xyz="-9.02 0 0"/>
  </joint>
  <link name="nose"/>
  <joint name="nose_joint" type="fixed">
    <parent link="hull"/>
    <child link="nose"/>
    <origin xyz="9 0 0"/>
  </joint>
  <sim3d version="1">
    <port link="nose" kind="probe" diameter="0.8"/>
    <thruster link="front_port_top_x" axis="-1 0 0" max_thrust="20000"/>
    <thruster link="front_port_top_y" axis="0 -1 0" max_thrust="20000"/>
    <thruster link="front_port_top_z" axis="0 0 -1" max_thrust="20000"/>
    <thruster link="front_port_bottom_x" axis="-1 0 0" max_thrust="20000"/>
    <thruster link="front_port_bottom_y" axis="0 -1 0" max_thrust="20000"/>
    <thruster link="front_port_bottom_z" axis="0 0 1" max_thrust="20000"/>
    <thruster link="front_starboard_top_x" axis="-1 0 0" max_thrust="20000"/>
    <thruster link="front_starboard_top_y" axis="0 1 0" max_thrust="20000"/>
    <thruster link="front_starboard_top_z" axis="0 0 -1" max_thrust="20000"/>
    <thruster link="front_starboard_bottom_x" axis="-1 0 0" max_thrust="20000"/>
    <thruster link="front_starboard_bottom_y" axis="0 1 0" max_thrust="20000"/>
    <thruster link="front_starboard_bottom_z" axis="0 0 1" max_thrust="20000"/>
    <thruster link="rear_port_top_x" axis="1 0 0" max_thrust="20000"/>
    <thruster link="rear_port_top_y" axis="0 -1 0" max_thrust="20000"/>
    <thruster link="rear_port_top_z" axis="0 0 -1" max_thrust="20000"/>
    <thruster link="rear_port_bottom_x" axis="1 0 0" max_thrust="20000"/>
    <thruster link="rear_port_bottom_y" axis="0 -1 0" max_thrust="20000"/>
    <thruster link="rear_port_bottom_z" axis="0 0 1" max_thrust="20000"/>
    <thruster link="rear_starboard_top_x" axis="1 0 0" max_thrust="20000"/>
    <thruster link="rear_starboard_top_y" axis="0 1 0" max_thrust="20000"/>
    <thruster link="rear_starboard_top_z" axis="0 0 -1" max_thrust="20000"/>
    <thruster link="rear_starboard_bottom_x" axis="1 0 0" max_thrust="20000"/>
    <thruster link="rear_starboard_bottom_y" axis="0 1 0" max_thrust="20000"/>
    <thruster link="rear_starboard_bottom_z" axis="0 0 1" max_thrust="20000"/>
    <thruster link="main" axis="1 0 0" max_thrust="2000000" role="main"/>
  </sim3d>
</robot>
