<?xml version="1.0"?>
<robot name="dock">
  <link name="hull">
    <inertial>
      <mass value="800"/>
      <inertia ixx="133.33333333333" ixy="0" ixz="0" iyy="333.33333333333" iyz="0" izz="333.33333333333"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="dock_meshes/hull.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="dock_meshes/hull_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <link name="nose"/>
  <joint name="nose_joint" type="fixed">
    <parent link="hull"/>
    <child link="nose"/>
    <origin xyz="1 0 0"/>
  </joint>
  <sim3d version="1">
    <port link="nose" kind="drogue"/>
  </sim3d>
</robot>
