<?xml version="1.0"?>
<robot name="ferry">
  <link name="hull">
    <inertial>
      <mass value="13500"/>
      <inertia ixx="31000" ixy="0" ixz="0" iyy="78000" iyz="0" izz="78000"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/ferry_hull.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/ferry_hull_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <link name="front_port_top_x"/>
  <joint name="front_port_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_x"/>
    <origin xyz="2.3636 1.38 1.38"/>
  </joint>
  <link name="front_port_top_y"/>
  <joint name="front_port_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_y"/>
    <origin xyz="2 1.7436 1.38"/>
  </joint>
  <link name="front_port_top_z"/>
  <joint name="front_port_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_top_z"/>
    <origin xyz="2 1.38 1.7436"/>
  </joint>
  <link name="front_port_bottom_x"/>
  <joint name="front_port_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_x"/>
    <origin xyz="2.3636 1.38 -1.38"/>
  </joint>
  <link name="front_port_bottom_y"/>
  <joint name="front_port_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_y"/>
    <origin xyz="2 1.7436 -1.38"/>
  </joint>
  <link name="front_port_bottom_z"/>
  <joint name="front_port_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_port_bottom_z"/>
    <origin xyz="2 1.38 -1.7436"/>
  </joint>
  <link name="front_starboard_top_x"/>
  <joint name="front_starboard_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_x"/>
    <origin xyz="2.3636 -1.38 1.38"/>
  </joint>
  <link name="front_starboard_top_y"/>
  <joint name="front_starboard_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_y"/>
    <origin xyz="2 -1.7436 1.38"/>
  </joint>
  <link name="front_starboard_top_z"/>
  <joint name="front_starboard_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_top_z"/>
    <origin xyz="2 -1.38 1.7436"/>
  </joint>
  <link name="front_starboard_bottom_x"/>
  <joint name="front_starboard_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_x"/>
    <origin xyz="2.3636 -1.38 -1.38"/>
  </joint>
  <link name="front_starboard_bottom_y"/>
  <joint name="front_starboard_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_y"/>
    <origin xyz="2 -1.7436 -1.38"/>
  </joint>
  <link name="front_starboard_bottom_z"/>
  <joint name="front_starboard_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="front_starboard_bottom_z"/>
    <origin xyz="2 -1.38 -1.7436"/>
  </joint>
  <link name="rear_port_top_x"/>
  <joint name="rear_port_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_x"/>
    <origin xyz="-2.3636 1.38 1.38"/>
  </joint>
  <link name="rear_port_top_y"/>
  <joint name="rear_port_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_y"/>
    <origin xyz="-2 1.7436 1.38"/>
  </joint>
  <link name="rear_port_top_z"/>
  <joint name="rear_port_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_top_z"/>
    <origin xyz="-2 1.38 1.7436"/>
  </joint>
  <link name="rear_port_bottom_x"/>
  <joint name="rear_port_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_x"/>
    <origin xyz="-2.3636 1.38 -1.38"/>
  </joint>
  <link name="rear_port_bottom_y"/>
  <joint name="rear_port_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_y"/>
    <origin xyz="-2 1.7436 -1.38"/>
  </joint>
  <link name="rear_port_bottom_z"/>
  <joint name="rear_port_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_port_bottom_z"/>
    <origin xyz="-2 1.38 -1.7436"/>
  </joint>
  <link name="rear_starboard_top_x"/>
  <joint name="rear_starboard_top_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_x"/>
    <origin xyz="-2.3636 -1.38 1.38"/>
  </joint>
  <link name="rear_starboard_top_y"/>
  <joint name="rear_starboard_top_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_y"/>
    <origin xyz="-2 -1.7436 1.38"/>
  </joint>
  <link name="rear_starboard_top_z"/>
  <joint name="rear_starboard_top_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_top_z"/>
    <origin xyz="-2 -1.38 1.7436"/>
  </joint>
  <link name="rear_starboard_bottom_x"/>
  <joint name="rear_starboard_bottom_x_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_x"/>
    <origin xyz="-2.3636 -1.38 -1.38"/>
  </joint>
  <link name="rear_starboard_bottom_y"/>
  <joint name="rear_starboard_bottom_y_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_y"/>
    <origin xyz="-2 -1.7436 -1.38"/>
  </joint>
  <link name="rear_starboard_bottom_z"/>
  <joint name="rear_starboard_bottom_z_joint" type="fixed">
    <parent link="hull"/>
    <child link="rear_starboard_bottom_z"/>
    <origin xyz="-2 -1.38 -1.7436"/>
  </joint>
  <link name="nose"/>
  <joint name="nose_joint" type="fixed">
    <parent link="hull"/>
    <child link="nose"/>
    <origin xyz="3.56 0 0"/>
  </joint>
  <link name="aft"/>
  <joint name="aft_joint" type="fixed">
    <parent link="hull"/>
    <child link="aft"/>
    <origin xyz="-3.7 0 0" rpy="0 0 3.141592653589793"/>
  </joint>
  <link name="tank"/>
  <joint name="tank_joint" type="fixed">
    <parent link="hull"/>
    <child link="tank"/>
  </joint>
  <sim3d version="1">
    <port link="nose" kind="probe" diameter="0.8"/>
    <port link="aft" kind="ring" diameter="1.2"/>
    <tank link="tank" propellant="1500" radius="0.7"/>
    <thruster link="front_port_top_x" axis="-1 0 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="front_port_top_y" axis="0 -1 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="front_port_top_z" axis="0 0 -1" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="front_port_bottom_x" axis="-1 0 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="front_port_bottom_y" axis="0 -1 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="front_port_bottom_z" axis="0 0 1" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="front_starboard_top_x" axis="-1 0 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="front_starboard_top_y" axis="0 1 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="front_starboard_top_z" axis="0 0 -1" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="front_starboard_bottom_x" axis="-1 0 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="front_starboard_bottom_y" axis="0 1 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="front_starboard_bottom_z" axis="0 0 1" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="rear_port_top_x" axis="1 0 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="rear_port_top_y" axis="0 -1 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="rear_port_top_z" axis="0 0 -1" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="rear_port_bottom_x" axis="1 0 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="rear_port_bottom_y" axis="0 -1 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="rear_port_bottom_z" axis="0 0 1" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="rear_starboard_top_x" axis="1 0 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="rear_starboard_top_y" axis="0 1 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="rear_starboard_top_z" axis="0 0 -1" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="rear_starboard_bottom_x" axis="1 0 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="rear_starboard_bottom_y" axis="0 1 0" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
    <thruster link="rear_starboard_bottom_z" axis="0 0 1" max_thrust="400" min_on_time="0.02" specific_impulse="290"/>
  </sim3d>
</robot>
