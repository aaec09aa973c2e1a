<?xml version="1.0"?>
<robot name="tug">
  <link name="hull">
    <inertial>
      <mass value="120"/>
      <inertia ixx="20" ixy="0" ixz="0" iyy="50" iyz="0" izz="50"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="tug_meshes/hull.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="tug_meshes/hull_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <link name="wing">
    <visual>
      <geometry>
        <mesh filename="tug_meshes/wing.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="tug_meshes/wing_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <joint name="wing_joint" type="fixed">
    <parent link="hull"/>
    <child link="wing"/>
  </joint>
  <link name="fuel"/>
  <joint name="fuel_joint" type="fixed">
    <parent link="hull"/>
    <child link="fuel"/>
    <origin xyz="-0.5 0 0"/>
  </joint>
  <link name="aft"/>
  <joint name="aft_joint" type="fixed">
    <parent link="hull"/>
    <child link="aft"/>
    <origin xyz="-1 0.25 0"/>
  </joint>
  <link name="side"/>
  <joint name="side_joint" type="fixed">
    <parent link="hull"/>
    <child link="side"/>
    <origin xyz="0 -0.5 0" rpy="0 0 -1.5707963267948968"/>
  </joint>
  <sim3d version="1">
    <settings power_limit="50000"/>
    <port link="side" kind="probe" diameter="0.5" stiffness="10000"/>
    <tank link="fuel" propellant="30" radius="0.25"/>
    <thruster link="aft" axis="1 0 0" max_thrust="40" min_on_time="0.02" specific_impulse="220"/>
  </sim3d>
</robot>
