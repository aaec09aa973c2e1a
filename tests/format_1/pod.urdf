<?xml version="1.0"?>
<robot name="pod">
  <link name="hull">
    <inertial>
      <mass value="800"/>
      <inertia ixx="133.33333333333" ixy="0" ixz="0" iyy="333.33333333333" iyz="0" izz="333.33333333333"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="pod_meshes/hull.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="pod_meshes/hull_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <link name="nose"/>
  <joint name="nose_joint" type="fixed">
    <parent link="hull"/>
    <child link="nose"/>
    <origin xyz="1 0 0"/>
  </joint>
  <link name="aft_0"/>
  <joint name="aft_0_joint" type="fixed">
    <parent link="hull"/>
    <child link="aft_0"/>
    <origin xyz="-1 0.4 0.4"/>
  </joint>
  <link name="aft_1"/>
  <joint name="aft_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="aft_1"/>
    <origin xyz="-1 0.4 -0.4"/>
  </joint>
  <link name="aft_2"/>
  <joint name="aft_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="aft_2"/>
    <origin xyz="-1 -0.4 0.4"/>
  </joint>
  <link name="aft_3"/>
  <joint name="aft_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="aft_3"/>
    <origin xyz="-1 -0.4 -0.4"/>
  </joint>
  <sim3d version="1">
    <port link="nose" kind="probe"/>
    <thruster link="aft_0" axis="1 0 0" max_thrust="50"/>
    <thruster link="aft_1" axis="1 0 0" max_thrust="50"/>
    <thruster link="aft_2" axis="1 0 0" max_thrust="50"/>
    <thruster link="aft_3" axis="1 0 0" max_thrust="50"/>
  </sim3d>
</robot>
