<?xml version="1.0"?>
<robot name="freeflyer">
  <link name="hull">
    <inertial>
      <mass value="10"/>
      <inertia ixx="0.16" ixy="0" ixz="0" iyy="0.17" iyz="0" izz="0.17"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/freeflyer_hull.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/freeflyer_hull_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <link name="front_port_top_x"/>
  <joint name="front_port_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_x"/>
    <origin xyz="0.17444 0.13 0.13"/>
  </joint>
  <link name="front_port_top_y"/>
  <joint name="front_port_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_y"/>
    <origin xyz="0.13 0.17444 0.13"/>
  </joint>
  <link name="front_port_top_z"/>
  <joint name="front_port_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_z"/>
    <origin xyz="0.13 0.13 0.17444"/>
  </joint>
  <link name="front_port_bottom_x"/>
  <joint name="front_port_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_x"/>
    <origin xyz="0.17444 0.13 -0.13"/>
  </joint>
  <link name="front_port_bottom_y"/>
  <joint name="front_port_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_y"/>
    <origin xyz="0.13 0.17444 -0.13"/>
  </joint>
  <link name="front_port_bottom_z"/>
  <joint name="front_port_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_z"/>
    <origin xyz="0.13 0.13 -0.17444"/>
  </joint>
  <link name="front_starboard_top_x"/>
  <joint name="front_starboard_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_x"/>
    <origin xyz="0.17444 -0.13 0.13"/>
  </joint>
  <link name="front_starboard_top_y"/>
  <joint name="front_starboard_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_y"/>
    <origin xyz="0.13 -0.17444 0.13"/>
  </joint>
  <link name="front_starboard_top_z"/>
  <joint name="front_starboard_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_z"/>
    <origin xyz="0.13 -0.13 0.17444"/>
  </joint>
  <link name="front_starboard_bottom_x"/>
  <joint name="front_starboard_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_x"/>
    <origin xyz="0.17444 -0.13 -0.13"/>
  </joint>
  <link name="front_starboard_bottom_y"/>
  <joint name="front_starboard_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_y"/>
    <origin xyz="0.13 -0.17444 -0.13"/>
  </joint>
  <link name="front_starboard_bottom_z"/>
  <joint name="front_starboard_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_z"/>
    <origin xyz="0.13 -0.13 -0.17444"/>
  </joint>
  <link name="rear_port_top_x"/>
  <joint name="rear_port_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_x"/>
    <origin xyz="-0.17444 0.13 0.13"/>
  </joint>
  <link name="rear_port_top_y"/>
  <joint name="rear_port_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_y"/>
    <origin xyz="-0.13 0.17444 0.13"/>
  </joint>
  <link name="rear_port_top_z"/>
  <joint name="rear_port_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_z"/>
    <origin xyz="-0.13 0.13 0.17444"/>
  </joint>
  <link name="rear_port_bottom_x"/>
  <joint name="rear_port_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_x"/>
    <origin xyz="-0.17444 0.13 -0.13"/>
  </joint>
  <link name="rear_port_bottom_y"/>
  <joint name="rear_port_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_y"/>
    <origin xyz="-0.13 0.17444 -0.13"/>
  </joint>
  <link name="rear_port_bottom_z"/>
  <joint name="rear_port_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_z"/>
    <origin xyz="-0.13 0.13 -0.17444"/>
  </joint>
  <link name="rear_starboard_top_x"/>
  <joint name="rear_starboard_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_x"/>
    <origin xyz="-0.17444 -0.13 0.13"/>
  </joint>
  <link name="rear_starboard_top_y"/>
  <joint name="rear_starboard_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_y"/>
    <origin xyz="-0.13 -0.17444 0.13"/>
  </joint>
  <link name="rear_starboard_top_z"/>
  <joint name="rear_starboard_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_z"/>
    <origin xyz="-0.13 -0.13 0.17444"/>
  </joint>
  <link name="rear_starboard_bottom_x"/>
  <joint name="rear_starboard_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_x"/>
    <origin xyz="-0.17444 -0.13 -0.13"/>
  </joint>
  <link name="rear_starboard_bottom_y"/>
  <joint name="rear_starboard_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_y"/>
    <origin xyz="-0.13 -0.17444 -0.13"/>
  </joint>
  <link name="rear_starboard_bottom_z"/>
  <joint name="rear_starboard_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_z"/>
    <origin xyz="-0.13 -0.13 -0.17444"/>
  </joint>
  <link name="nose"/>
  <joint name="nose_joint" type="fixed">
    <parent link="hull"/>
    <child link="nose"/>
    <origin xyz="0.175 0 0"/>
  </joint>
  <sim3d version="1">
    <port link="nose" kind="probe" diameter="0.16"/>
    <thruster link="front_port_top_x" axis="-1 0 0" max_thrust="0.25"/>
    <thruster link="front_port_top_y" axis="0 -1 0" max_thrust="0.25"/>
    <thruster link="front_port_top_z" axis="0 0 -1" max_thrust="0.25"/>
    <thruster link="front_port_bottom_x" axis="-1 0 0" max_thrust="0.25"/>
    <thruster link="front_port_bottom_y" axis="0 -1 0" max_thrust="0.25"/>
    <thruster link="front_port_bottom_z" axis="0 0 1" max_thrust="0.25"/>
    <thruster link="front_starboard_top_x" axis="-1 0 0" max_thrust="0.25"/>
    <thruster link="front_starboard_top_y" axis="0 1 0" max_thrust="0.25"/>
    <thruster link="front_starboard_top_z" axis="0 0 -1" max_thrust="0.25"/>
    <thruster link="front_starboard_bottom_x" axis="-1 0 0" max_thrust="0.25"/>
    <thruster link="front_starboard_bottom_y" axis="0 1 0" max_thrust="0.25"/>
    <thruster link="front_starboard_bottom_z" axis="0 0 1" max_thrust="0.25"/>
    <thruster link="rear_port_top_x" axis="1 0 0" max_thrust="0.25"/>
    <thruster link="rear_port_top_y" axis="0 -1 0" max_thrust="0.25"/>
    <thruster link="rear_port_top_z" axis="0 0 -1" max_thrust="0.25"/>
    <thruster link="rear_port_bottom_x" axis="1 0 0" max_thrust="0.25"/>
    <thruster link="rear_port_bottom_y" axis="0 -1 0" max_thrust="0.25"/>
    <thruster link="rear_port_bottom_z" axis="0 0 1" max_thrust="0.25"/>
    <thruster link="rear_starboard_top_x" axis="1 0 0" max_thrust="0.25"/>
    <thruster link="rear_starboard_top_y" axis="0 1 0" max_thrust="0.25"/>
    <thruster link="rear_starboard_top_z" axis="0 0 -1" max_thrust="0.25"/>
    <thruster link="rear_starboard_bottom_x" axis="1 0 0" max_thrust="0.25"/>
    <thruster link="rear_starboard_bottom_y" axis="0 1 0" max_thrust="0.25"/>
    <thruster link="rear_starboard_bottom_z" axis="0 0 1" max_thrust="0.25"/>
  </sim3d>
</robot>
