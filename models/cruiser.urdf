<?xml version="1.0"?>
<robot name="cruiser">
  <link name="hull">
    <inertial>
      <mass value="500000"/>
      <inertia ixx="45000000" ixy="0" ixz="0" iyy="300000000" iyz="0" izz="330000000"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/cruiser_hull.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/cruiser_hull_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <link name="bow_forward_1"/>
  <joint name="bow_forward_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_forward_1"/>
    <origin xyz="45.734 -2.466 0"/>
  </joint>
  <link name="bow_forward_2"/>
  <joint name="bow_forward_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_forward_2"/>
    <origin xyz="45.734 2.466 0"/>
  </joint>
  <link name="bow_aft_1"/>
  <joint name="bow_aft_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_aft_1"/>
    <origin xyz="38.266 -2.466 0"/>
  </joint>
  <link name="bow_aft_2"/>
  <joint name="bow_aft_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_aft_2"/>
    <origin xyz="38.266 2.466 0"/>
  </joint>
  <link name="bow_port"/>
  <joint name="bow_port_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_port"/>
    <origin xyz="42 5.934 0"/>
  </joint>
  <link name="bow_starboard"/>
  <joint name="bow_starboard_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_starboard"/>
    <origin xyz="42 -5.934 0"/>
  </joint>
  <link name="bow_up"/>
  <joint name="bow_up_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_up"/>
    <origin xyz="42 0 3.434"/>
  </joint>
  <link name="bow_down"/>
  <joint name="bow_down_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_down"/>
    <origin xyz="42 0 -3.434"/>
  </joint>
  <link name="port_front_forward"/>
  <joint name="port_front_forward_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_forward"/>
    <origin xyz="30.234 15 0"/>
  </joint>
  <link name="port_front_aft"/>
  <joint name="port_front_aft_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_aft"/>
    <origin xyz="17.766 15 0"/>
  </joint>
  <link name="port_front_port"/>
  <joint name="port_front_port_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_port"/>
    <origin xyz="24 18.434 0"/>
  </joint>
  <link name="port_front_starboard"/>
  <joint name="port_front_starboard_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_starboard"/>
    <origin xyz="24 11.566 0"/>
  </joint>
  <link name="port_front_up"/>
  <joint name="port_front_up_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_up"/>
    <origin xyz="24 15 3.434"/>
  </joint>
  <link name="port_front_down"/>
  <joint name="port_front_down_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_down"/>
    <origin xyz="24 15 -3.434"/>
  </joint>
  <link name="starboard_front_forward"/>
  <joint name="starboard_front_forward_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_forward"/>
    <origin xyz="30.234 -15 0"/>
  </joint>
  <link name="starboard_front_aft"/>
  <joint name="starboard_front_aft_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_aft"/>
    <origin xyz="17.766 -15 0"/>
  </joint>
  <link name="starboard_front_port"/>
  <joint name="starboard_front_port_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_port"/>
    <origin xyz="24 -11.566 0"/>
  </joint>
  <link name="starboard_front_starboard"/>
  <joint name="starboard_front_starboard_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_starboard"/>
    <origin xyz="24 -18.434 0"/>
  </joint>
  <link name="starboard_front_up"/>
  <joint name="starboard_front_up_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_up"/>
    <origin xyz="24 -15 3.434"/>
  </joint>
  <link name="starboard_front_down"/>
  <joint name="starboard_front_down_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_down"/>
    <origin xyz="24 -15 -3.434"/>
  </joint>
  <link name="port_rear_forward"/>
  <joint name="port_rear_forward_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_forward"/>
    <origin xyz="-17.766 15 0"/>
  </joint>
  <link name="port_rear_aft"/>
  <joint name="port_rear_aft_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_aft"/>
    <origin xyz="-30.234 15 0"/>
  </joint>
  <link name="port_rear_port"/>
  <joint name="port_rear_port_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_port"/>
    <origin xyz="-24 18.434 0"/>
  </joint>
  <link name="port_rear_starboard"/>
  <joint name="port_rear_starboard_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_starboard"/>
    <origin xyz="-24 11.566 0"/>
  </joint>
  <link name="port_rear_up"/>
  <joint name="port_rear_up_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_up"/>
    <origin xyz="-24 15 3.434"/>
  </joint>
  <link name="port_rear_down"/>
  <joint name="port_rear_down_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_down"/>
    <origin xyz="-24 15 -3.434"/>
  </joint>
  <link name="starboard_rear_forward"/>
  <joint name="starboard_rear_forward_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_forward"/>
    <origin xyz="-17.766 -15 0"/>
  </joint>
  <link name="starboard_rear_aft"/>
  <joint name="starboard_rear_aft_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_aft"/>
    <origin xyz="-30.234 -15 0"/>
  </joint>
  <link name="starboard_rear_port"/>
  <joint name="starboard_rear_port_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_port"/>
    <origin xyz="-24 -11.566 0"/>
  </joint>
  <link name="starboard_rear_starboard"/>
  <joint name="starboard_rear_starboard_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_starboard"/>
    <origin xyz="-24 -18.434 0"/>
  </joint>
  <link name="starboard_rear_up"/>
  <joint name="starboard_rear_up_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_up"/>
    <origin xyz="-24 -15 3.434"/>
  </joint>
  <link name="starboard_rear_down"/>
  <joint name="starboard_rear_down_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_down"/>
    <origin xyz="-24 -15 -3.434"/>
  </joint>
  <link name="stern_forward_1"/>
  <joint name="stern_forward_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_forward_1"/>
    <origin xyz="-38.266 -2.466 0"/>
  </joint>
  <link name="stern_forward_2"/>
  <joint name="stern_forward_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_forward_2"/>
    <origin xyz="-38.266 2.466 0"/>
  </joint>
  <link name="stern_aft_1"/>
  <joint name="stern_aft_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_aft_1"/>
    <origin xyz="-45.734 -2.466 0"/>
  </joint>
  <link name="stern_aft_2"/>
  <joint name="stern_aft_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_aft_2"/>
    <origin xyz="-45.734 2.466 0"/>
  </joint>
  <link name="stern_port"/>
  <joint name="stern_port_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_port"/>
    <origin xyz="-42 5.934 0"/>
  </joint>
  <link name="stern_starboard"/>
  <joint name="stern_starboard_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_starboard"/>
    <origin xyz="-42 -5.934 0"/>
  </joint>
  <link name="stern_up"/>
  <joint name="stern_up_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_up"/>
    <origin xyz="-42 0 3.434"/>
  </joint>
  <link name="stern_down"/>
  <joint name="stern_down_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_down"/>
    <origin xyz="-42 0 -3.434"/>
  </joint>
  <link name="main"/>
  <joint name="main_joint" type="fixed">
    <parent link="hull"/>
    <child link="main"/>
    <origin xyz="-49.995 0 0"/>
  </joint>
  <link name="nose"/>
  <joint name="nose_joint" type="fixed">
    <parent link="hull"/>
    <child link="nose"/>
    <origin xyz="50 0 0"/>
  </joint>
  <sim3d version="1">
    <port link="nose" kind="probe" diameter="2"/>
    <thruster link="bow_forward_1" axis="-1 0 0" max_thrust="81750" pod="bow" auxiliary="true"/>
    <thruster link="bow_forward_2" axis="-1 0 0" max_thrust="81750" pod="bow" auxiliary="true"/>
    <thruster link="bow_aft_1" axis="1 0 0" max_thrust="81750" pod="bow" auxiliary="true"/>
    <thruster link="bow_aft_2" axis="1 0 0" max_thrust="81750" pod="bow" auxiliary="true"/>
    <thruster link="bow_port" axis="0 -1 0" max_thrust="163500" pod="bow" auxiliary="true"/>
    <thruster link="bow_starboard" axis="0 1 0" max_thrust="163500" pod="bow" auxiliary="true"/>
    <thruster link="bow_up" axis="0 0 -1" max_thrust="163500" pod="bow" auxiliary="true"/>
    <thruster link="bow_down" axis="0 0 1" max_thrust="163500" pod="bow" auxiliary="true"/>
    <thruster link="port_front_forward" axis="-1 0 0" max_thrust="163500" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_aft" axis="1 0 0" max_thrust="163500" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_port" axis="0 -1 0" max_thrust="163500" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_starboard" axis="0 1 0" max_thrust="163500" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_up" axis="0 0 -1" max_thrust="163500" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_down" axis="0 0 1" max_thrust="163500" pod="port_front" auxiliary="true"/>
    <thruster link="starboard_front_forward" axis="-1 0 0" max_thrust="163500" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_aft" axis="1 0 0" max_thrust="163500" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_port" axis="0 -1 0" max_thrust="163500" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_starboard" axis="0 1 0" max_thrust="163500" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_up" axis="0 0 -1" max_thrust="163500" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_down" axis="0 0 1" max_thrust="163500" pod="starboard_front" auxiliary="true"/>
    <thruster link="port_rear_forward" axis="-1 0 0" max_thrust="163500" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_aft" axis="1 0 0" max_thrust="163500" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_port" axis="0 -1 0" max_thrust="163500" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_starboard" axis="0 1 0" max_thrust="163500" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_up" axis="0 0 -1" max_thrust="163500" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_down" axis="0 0 1" max_thrust="163500" pod="port_rear" auxiliary="true"/>
    <thruster link="starboard_rear_forward" axis="-1 0 0" max_thrust="163500" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_aft" axis="1 0 0" max_thrust="163500" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_port" axis="0 -1 0" max_thrust="163500" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_starboard" axis="0 1 0" max_thrust="163500" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_up" axis="0 0 -1" max_thrust="163500" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_down" axis="0 0 1" max_thrust="163500" pod="starboard_rear" auxiliary="true"/>
    <thruster link="stern_forward_1" axis="-1 0 0" max_thrust="81750" pod="stern" auxiliary="true"/>
    <thruster link="stern_forward_2" axis="-1 0 0" max_thrust="81750" pod="stern" auxiliary="true"/>
    <thruster link="stern_aft_1" axis="1 0 0" max_thrust="81750" pod="stern" auxiliary="true"/>
    <thruster link="stern_aft_2" axis="1 0 0" max_thrust="81750" pod="stern" auxiliary="true"/>
    <thruster link="stern_port" axis="0 -1 0" max_thrust="163500" pod="stern" auxiliary="true"/>
    <thruster link="stern_starboard" axis="0 1 0" max_thrust="163500" pod="stern" auxiliary="true"/>
    <thruster link="stern_up" axis="0 0 -1" max_thrust="163500" pod="stern" auxiliary="true"/>
    <thruster link="stern_down" axis="0 0 1" max_thrust="163500" pod="stern" auxiliary="true"/>
    <thruster link="main" axis="1 0 0" max_thrust="15000000" role="main" auxiliary="true"/>
  </sim3d>
</robot>
