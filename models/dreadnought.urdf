<?xml version="1.0"?>
<robot name="dreadnought">
  <link name="hull">
    <inertial>
      <mass value="1000000000"/>
      <inertia ixx="2500000000000" ixy="0" ixz="0" iyy="20000000000000" iyz="0" izz="21500000000000"/>
    </inertial>
    <visual>
      <geometry>
        <mesh filename="../meshes/dreadnought_hull.obj"/>
      </geometry>
    </visual>
    <collision>
      <geometry>
        <mesh filename="../meshes/dreadnought_hull_collision.obj"/>
      </geometry>
    </collision>
  </link>
  <link name="bow_forward_1"/>
  <joint name="bow_forward_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_forward_1"/>
    <origin xyz="278.61 -24.39 -3.795"/>
  </joint>
  <link name="bow_forward_2"/>
  <joint name="bow_forward_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_forward_2"/>
    <origin xyz="278.61 -24.39 3.795"/>
  </joint>
  <link name="bow_forward_3"/>
  <joint name="bow_forward_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_forward_3"/>
    <origin xyz="278.61 24.39 -3.795"/>
  </joint>
  <link name="bow_forward_4"/>
  <joint name="bow_forward_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_forward_4"/>
    <origin xyz="278.61 24.39 3.795"/>
  </joint>
  <link name="bow_aft_1"/>
  <joint name="bow_aft_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_aft_1"/>
    <origin xyz="245.39 -24.39 -3.795"/>
  </joint>
  <link name="bow_aft_2"/>
  <joint name="bow_aft_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_aft_2"/>
    <origin xyz="245.39 -24.39 3.795"/>
  </joint>
  <link name="bow_aft_3"/>
  <joint name="bow_aft_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_aft_3"/>
    <origin xyz="245.39 24.39 -3.795"/>
  </joint>
  <link name="bow_aft_4"/>
  <joint name="bow_aft_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_aft_4"/>
    <origin xyz="245.39 24.39 3.795"/>
  </joint>
  <link name="bow_port_1"/>
  <joint name="bow_port_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_port_1"/>
    <origin xyz="258.205 35.61 -3.795"/>
  </joint>
  <link name="bow_port_2"/>
  <joint name="bow_port_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_port_2"/>
    <origin xyz="265.795 35.61 -3.795"/>
  </joint>
  <link name="bow_port_3"/>
  <joint name="bow_port_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_port_3"/>
    <origin xyz="258.205 35.61 3.795"/>
  </joint>
  <link name="bow_port_4"/>
  <joint name="bow_port_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_port_4"/>
    <origin xyz="265.795 35.61 3.795"/>
  </joint>
  <link name="bow_starboard_1"/>
  <joint name="bow_starboard_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_starboard_1"/>
    <origin xyz="258.205 -35.61 -3.795"/>
  </joint>
  <link name="bow_starboard_2"/>
  <joint name="bow_starboard_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_starboard_2"/>
    <origin xyz="265.795 -35.61 -3.795"/>
  </joint>
  <link name="bow_starboard_3"/>
  <joint name="bow_starboard_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_starboard_3"/>
    <origin xyz="258.205 -35.61 3.795"/>
  </joint>
  <link name="bow_starboard_4"/>
  <joint name="bow_starboard_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_starboard_4"/>
    <origin xyz="265.795 -35.61 3.795"/>
  </joint>
  <link name="bow_up_1"/>
  <joint name="bow_up_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_up_1"/>
    <origin xyz="258.205 -3.795 16.61"/>
  </joint>
  <link name="bow_up_2"/>
  <joint name="bow_up_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_up_2"/>
    <origin xyz="258.205 3.795 16.61"/>
  </joint>
  <link name="bow_up_3"/>
  <joint name="bow_up_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_up_3"/>
    <origin xyz="265.795 -3.795 16.61"/>
  </joint>
  <link name="bow_up_4"/>
  <joint name="bow_up_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_up_4"/>
    <origin xyz="265.795 3.795 16.61"/>
  </joint>
  <link name="bow_down_1"/>
  <joint name="bow_down_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_down_1"/>
    <origin xyz="258.205 -3.795 -16.61"/>
  </joint>
  <link name="bow_down_2"/>
  <joint name="bow_down_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_down_2"/>
    <origin xyz="258.205 3.795 -16.61"/>
  </joint>
  <link name="bow_down_3"/>
  <joint name="bow_down_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_down_3"/>
    <origin xyz="265.795 -3.795 -16.61"/>
  </joint>
  <link name="bow_down_4"/>
  <joint name="bow_down_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="bow_down_4"/>
    <origin xyz="265.795 3.795 -16.61"/>
  </joint>
  <link name="port_front_forward_1"/>
  <joint name="port_front_forward_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_forward_1"/>
    <origin xyz="181.61 96.205 -3.795"/>
  </joint>
  <link name="port_front_forward_2"/>
  <joint name="port_front_forward_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_forward_2"/>
    <origin xyz="181.61 96.205 3.795"/>
  </joint>
  <link name="port_front_forward_3"/>
  <joint name="port_front_forward_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_forward_3"/>
    <origin xyz="181.61 103.795 -3.795"/>
  </joint>
  <link name="port_front_forward_4"/>
  <joint name="port_front_forward_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_forward_4"/>
    <origin xyz="181.61 103.795 3.795"/>
  </joint>
  <link name="port_front_aft_1"/>
  <joint name="port_front_aft_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_aft_1"/>
    <origin xyz="118.39 96.205 -3.795"/>
  </joint>
  <link name="port_front_aft_2"/>
  <joint name="port_front_aft_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_aft_2"/>
    <origin xyz="118.39 96.205 3.795"/>
  </joint>
  <link name="port_front_aft_3"/>
  <joint name="port_front_aft_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_aft_3"/>
    <origin xyz="118.39 103.795 -3.795"/>
  </joint>
  <link name="port_front_aft_4"/>
  <joint name="port_front_aft_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_aft_4"/>
    <origin xyz="118.39 103.795 3.795"/>
  </joint>
  <link name="port_front_port_1"/>
  <joint name="port_front_port_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_port_1"/>
    <origin xyz="146.205 116.61 -3.795"/>
  </joint>
  <link name="port_front_port_2"/>
  <joint name="port_front_port_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_port_2"/>
    <origin xyz="153.795 116.61 -3.795"/>
  </joint>
  <link name="port_front_port_3"/>
  <joint name="port_front_port_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_port_3"/>
    <origin xyz="146.205 116.61 3.795"/>
  </joint>
  <link name="port_front_port_4"/>
  <joint name="port_front_port_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_port_4"/>
    <origin xyz="153.795 116.61 3.795"/>
  </joint>
  <link name="port_front_starboard_1"/>
  <joint name="port_front_starboard_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_starboard_1"/>
    <origin xyz="146.205 83.39 -3.795"/>
  </joint>
  <link name="port_front_starboard_2"/>
  <joint name="port_front_starboard_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_starboard_2"/>
    <origin xyz="153.795 83.39 -3.795"/>
  </joint>
  <link name="port_front_starboard_3"/>
  <joint name="port_front_starboard_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_starboard_3"/>
    <origin xyz="146.205 83.39 3.795"/>
  </joint>
  <link name="port_front_starboard_4"/>
  <joint name="port_front_starboard_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_starboard_4"/>
    <origin xyz="153.795 83.39 3.795"/>
  </joint>
  <link name="port_front_up_1"/>
  <joint name="port_front_up_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_up_1"/>
    <origin xyz="146.205 96.205 16.61"/>
  </joint>
  <link name="port_front_up_2"/>
  <joint name="port_front_up_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_up_2"/>
    <origin xyz="146.205 103.795 16.61"/>
  </joint>
  <link name="port_front_up_3"/>
  <joint name="port_front_up_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_up_3"/>
    <origin xyz="153.795 96.205 16.61"/>
  </joint>
  <link name="port_front_up_4"/>
  <joint name="port_front_up_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_up_4"/>
    <origin xyz="153.795 103.795 16.61"/>
  </joint>
  <link name="port_front_down_1"/>
  <joint name="port_front_down_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_down_1"/>
    <origin xyz="146.205 96.205 -16.61"/>
  </joint>
  <link name="port_front_down_2"/>
  <joint name="port_front_down_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_down_2"/>
    <origin xyz="146.205 103.795 -16.61"/>
  </joint>
  <link name="port_front_down_3"/>
  <joint name="port_front_down_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_down_3"/>
    <origin xyz="153.795 96.205 -16.61"/>
  </joint>
  <link name="port_front_down_4"/>
  <joint name="port_front_down_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_front_down_4"/>
    <origin xyz="153.795 103.795 -16.61"/>
  </joint>
  <link name="starboard_front_forward_1"/>
  <joint name="starboard_front_forward_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_forward_1"/>
    <origin xyz="181.61 -103.795 -3.795"/>
  </joint>
  <link name="starboard_front_forward_2"/>
  <joint name="starboard_front_forward_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_forward_2"/>
    <origin xyz="181.61 -103.795 3.795"/>
  </joint>
  <link name="starboard_front_forward_3"/>
  <joint name="starboard_front_forward_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_forward_3"/>
    <origin xyz="181.61 -96.205 -3.795"/>
  </joint>
  <link name="starboard_front_forward_4"/>
  <joint name="starboard_front_forward_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_forward_4"/>
    <origin xyz="181.61 -96.205 3.795"/>
  </joint>
  <link name="starboard_front_aft_1"/>
  <joint name="starboard_front_aft_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_aft_1"/>
    <origin xyz="118.39 -103.795 -3.795"/>
  </joint>
  <link name="starboard_front_aft_2"/>
  <joint name="starboard_front_aft_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_aft_2"/>
    <origin xyz="118.39 -103.795 3.795"/>
  </joint>
  <link name="starboard_front_aft_3"/>
  <joint name="starboard_front_aft_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_aft_3"/>
    <origin xyz="118.39 -96.205 -3.795"/>
  </joint>
  <link name="starboard_front_aft_4"/>
  <joint name="starboard_front_aft_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_aft_4"/>
    <origin xyz="118.39 -96.205 3.795"/>
  </joint>
  <link name="starboard_front_port_1"/>
  <joint name="starboard_front_port_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_port_1"/>
    <origin xyz="146.205 -83.39 -3.795"/>
  </joint>
  <link name="starboard_front_port_2"/>
  <joint name="starboard_front_port_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_port_2"/>
    <origin xyz="153.795 -83.39 -3.795"/>
  </joint>
  <link name="starboard_front_port_3"/>
  <joint name="starboard_front_port_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_port_3"/>
    <origin xyz="146.205 -83.39 3.795"/>
  </joint>
  <link name="starboard_front_port_4"/>
  <joint name="starboard_front_port_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_port_4"/>
    <origin xyz="153.795 -83.39 3.795"/>
  </joint>
  <link name="starboard_front_starboard_1"/>
  <joint name="starboard_front_starboard_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_starboard_1"/>
    <origin xyz="146.205 -116.61 -3.795"/>
  </joint>
  <link name="starboard_front_starboard_2"/>
  <joint name="starboard_front_starboard_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_starboard_2"/>
    <origin xyz="153.795 -116.61 -3.795"/>
  </joint>
  <link name="starboard_front_starboard_3"/>
  <joint name="starboard_front_starboard_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_starboard_3"/>
    <origin xyz="146.205 -116.61 3.795"/>
  </joint>
  <link name="starboard_front_starboard_4"/>
  <joint name="starboard_front_starboard_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_starboard_4"/>
    <origin xyz="153.795 -116.61 3.795"/>
  </joint>
  <link name="starboard_front_up_1"/>
  <joint name="starboard_front_up_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_up_1"/>
    <origin xyz="146.205 -103.795 16.61"/>
  </joint>
  <link name="starboard_front_up_2"/>
  <joint name="starboard_front_up_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_up_2"/>
    <origin xyz="146.205 -96.205 16.61"/>
  </joint>
  <link name="starboard_front_up_3"/>
  <joint name="starboard_front_up_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_up_3"/>
    <origin xyz="153.795 -103.795 16.61"/>
  </joint>
  <link name="starboard_front_up_4"/>
  <joint name="starboard_front_up_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_up_4"/>
    <origin xyz="153.795 -96.205 16.61"/>
  </joint>
  <link name="starboard_front_down_1"/>
  <joint name="starboard_front_down_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_down_1"/>
    <origin xyz="146.205 -103.795 -16.61"/>
  </joint>
  <link name="starboard_front_down_2"/>
  <joint name="starboard_front_down_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_down_2"/>
    <origin xyz="146.205 -96.205 -16.61"/>
  </joint>
  <link name="starboard_front_down_3"/>
  <joint name="starboard_front_down_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_down_3"/>
    <origin xyz="153.795 -103.795 -16.61"/>
  </joint>
  <link name="starboard_front_down_4"/>
  <joint name="starboard_front_down_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_front_down_4"/>
    <origin xyz="153.795 -96.205 -16.61"/>
  </joint>
  <link name="port_rear_forward_1"/>
  <joint name="port_rear_forward_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_forward_1"/>
    <origin xyz="-118.39 96.205 -3.795"/>
  </joint>
  <link name="port_rear_forward_2"/>
  <joint name="port_rear_forward_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_forward_2"/>
    <origin xyz="-118.39 96.205 3.795"/>
  </joint>
  <link name="port_rear_forward_3"/>
  <joint name="port_rear_forward_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_forward_3"/>
    <origin xyz="-118.39 103.795 -3.795"/>
  </joint>
  <link name="port_rear_forward_4"/>
  <joint name="port_rear_forward_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_forward_4"/>
    <origin xyz="-118.39 103.795 3.795"/>
  </joint>
  <link name="port_rear_aft_1"/>
  <joint name="port_rear_aft_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_aft_1"/>
    <origin xyz="-181.61 96.205 -3.795"/>
  </joint>
  <link name="port_rear_aft_2"/>
  <joint name="port_rear_aft_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_aft_2"/>
    <origin xyz="-181.61 96.205 3.795"/>
  </joint>
  <link name="port_rear_aft_3"/>
  <joint name="port_rear_aft_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_aft_3"/>
    <origin xyz="-181.61 103.795 -3.795"/>
  </joint>
  <link name="port_rear_aft_4"/>
  <joint name="port_rear_aft_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_aft_4"/>
    <origin xyz="-181.61 103.795 3.795"/>
  </joint>
  <link name="port_rear_port_1"/>
  <joint name="port_rear_port_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_port_1"/>
    <origin xyz="-153.795 116.61 -3.795"/>
  </joint>
  <link name="port_rear_port_2"/>
  <joint name="port_rear_port_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_port_2"/>
    <origin xyz="-146.205 116.61 -3.795"/>
  </joint>
  <link name="port_rear_port_3"/>
  <joint name="port_rear_port_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_port_3"/>
    <origin xyz="-153.795 116.61 3.795"/>
  </joint>
  <link name="port_rear_port_4"/>
  <joint name="port_rear_port_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_port_4"/>
    <origin xyz="-146.205 116.61 3.795"/>
  </joint>
  <link name="port_rear_starboard_1"/>
  <joint name="port_rear_starboard_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_starboard_1"/>
    <origin xyz="-153.795 83.39 -3.795"/>
  </joint>
  <link name="port_rear_starboard_2"/>
  <joint name="port_rear_starboard_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_starboard_2"/>
    <origin xyz="-146.205 83.39 -3.795"/>
  </joint>
  <link name="port_rear_starboard_3"/>
  <joint name="port_rear_starboard_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_starboard_3"/>
    <origin xyz="-153.795 83.39 3.795"/>
  </joint>
  <link name="port_rear_starboard_4"/>
  <joint name="port_rear_starboard_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_starboard_4"/>
    <origin xyz="-146.205 83.39 3.795"/>
  </joint>
  <link name="port_rear_up_1"/>
  <joint name="port_rear_up_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_up_1"/>
    <origin xyz="-153.795 96.205 16.61"/>
  </joint>
  <link name="port_rear_up_2"/>
  <joint name="port_rear_up_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_up_2"/>
    <origin xyz="-153.795 103.795 16.61"/>
  </joint>
  <link name="port_rear_up_3"/>
  <joint name="port_rear_up_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_up_3"/>
    <origin xyz="-146.205 96.205 16.61"/>
  </joint>
  <link name="port_rear_up_4"/>
  <joint name="port_rear_up_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_up_4"/>
    <origin xyz="-146.205 103.795 16.61"/>
  </joint>
  <link name="port_rear_down_1"/>
  <joint name="port_rear_down_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_down_1"/>
    <origin xyz="-153.795 96.205 -16.61"/>
  </joint>
  <link name="port_rear_down_2"/>
  <joint name="port_rear_down_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_down_2"/>
    <origin xyz="-153.795 103.795 -16.61"/>
  </joint>
  <link name="port_rear_down_3"/>
  <joint name="port_rear_down_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_down_3"/>
    <origin xyz="-146.205 96.205 -16.61"/>
  </joint>
  <link name="port_rear_down_4"/>
  <joint name="port_rear_down_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="port_rear_down_4"/>
    <origin xyz="-146.205 103.795 -16.61"/>
  </joint>
  <link name="starboard_rear_forward_1"/>
  <joint name="starboard_rear_forward_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_forward_1"/>
    <origin xyz="-118.39 -103.795 -3.795"/>
  </joint>
  <link name="starboard_rear_forward_2"/>
  <joint name="starboard_rear_forward_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_forward_2"/>
    <origin xyz="-118.39 -103.795 3.795"/>
  </joint>
  <link name="starboard_rear_forward_3"/>
  <joint name="starboard_rear_forward_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_forward_3"/>
    <origin xyz="-118.39 -96.205 -3.795"/>
  </joint>
  <link name="starboard_rear_forward_4"/>
  <joint name="starboard_rear_forward_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_forward_4"/>
    <origin xyz="-118.39 -96.205 3.795"/>
  </joint>
  <link name="starboard_rear_aft_1"/>
  <joint name="starboard_rear_aft_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_aft_1"/>
    <origin xyz="-181.61 -103.795 -3.795"/>
  </joint>
  <link name="starboard_rear_aft_2"/>
  <joint name="starboard_rear_aft_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_aft_2"/>
    <origin xyz="-181.61 -103.795 3.795"/>
  </joint>
  <link name="starboard_rear_aft_3"/>
  <joint name="starboard_rear_aft_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_aft_3"/>
    <origin xyz="-181.61 -96.205 -3.795"/>
  </joint>
  <link name="starboard_rear_aft_4"/>
  <joint name="starboard_rear_aft_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_aft_4"/>
    <origin xyz="-181.61 -96.205 3.795"/>
  </joint>
  <link name="starboard_rear_port_1"/>
  <joint name="starboard_rear_port_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_port_1"/>
    <origin xyz="-153.795 -83.39 -3.795"/>
  </joint>
  <link name="starboard_rear_port_2"/>
  <joint name="starboard_rear_port_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_port_2"/>
    <origin xyz="-146.205 -83.39 -3.795"/>
  </joint>
  <link name="starboard_rear_port_3"/>
  <joint name="starboard_rear_port_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_port_3"/>
    <origin xyz="-153.795 -83.39 3.795"/>
  </joint>
  <link name="starboard_rear_port_4"/>
  <joint name="starboard_rear_port_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_port_4"/>
    <origin xyz="-146.205 -83.39 3.795"/>
  </joint>
  <link name="starboard_rear_starboard_1"/>
  <joint name="starboard_rear_starboard_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_starboard_1"/>
    <origin xyz="-153.795 -116.61 -3.795"/>
  </joint>
  <link name="starboard_rear_starboard_2"/>
  <joint name="starboard_rear_starboard_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_starboard_2"/>
    <origin xyz="-146.205 -116.61 -3.795"/>
  </joint>
  <link name="starboard_rear_starboard_3"/>
  <joint name="starboard_rear_starboard_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_starboard_3"/>
    <origin xyz="-153.795 -116.61 3.795"/>
  </joint>
  <link name="starboard_rear_starboard_4"/>
  <joint name="starboard_rear_starboard_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_starboard_4"/>
    <origin xyz="-146.205 -116.61 3.795"/>
  </joint>
  <link name="starboard_rear_up_1"/>
  <joint name="starboard_rear_up_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_up_1"/>
    <origin xyz="-153.795 -103.795 16.61"/>
  </joint>
  <link name="starboard_rear_up_2"/>
  <joint name="starboard_rear_up_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_up_2"/>
    <origin xyz="-153.795 -96.205 16.61"/>
  </joint>
  <link name="starboard_rear_up_3"/>
  <joint name="starboard_rear_up_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_up_3"/>
    <origin xyz="-146.205 -103.795 16.61"/>
  </joint>
  <link name="starboard_rear_up_4"/>
  <joint name="starboard_rear_up_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_up_4"/>
    <origin xyz="-146.205 -96.205 16.61"/>
  </joint>
  <link name="starboard_rear_down_1"/>
  <joint name="starboard_rear_down_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_down_1"/>
    <origin xyz="-153.795 -103.795 -16.61"/>
  </joint>
  <link name="starboard_rear_down_2"/>
  <joint name="starboard_rear_down_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_down_2"/>
    <origin xyz="-153.795 -96.205 -16.61"/>
  </joint>
  <link name="starboard_rear_down_3"/>
  <joint name="starboard_rear_down_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_down_3"/>
    <origin xyz="-146.205 -103.795 -16.61"/>
  </joint>
  <link name="starboard_rear_down_4"/>
  <joint name="starboard_rear_down_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="starboard_rear_down_4"/>
    <origin xyz="-146.205 -96.205 -16.61"/>
  </joint>
  <link name="stern_forward_1"/>
  <joint name="stern_forward_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_forward_1"/>
    <origin xyz="-245.39 -24.39 -3.795"/>
  </joint>
  <link name="stern_forward_2"/>
  <joint name="stern_forward_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_forward_2"/>
    <origin xyz="-245.39 -24.39 3.795"/>
  </joint>
  <link name="stern_forward_3"/>
  <joint name="stern_forward_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_forward_3"/>
    <origin xyz="-245.39 24.39 -3.795"/>
  </joint>
  <link name="stern_forward_4"/>
  <joint name="stern_forward_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_forward_4"/>
    <origin xyz="-245.39 24.39 3.795"/>
  </joint>
  <link name="stern_aft_1"/>
  <joint name="stern_aft_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_aft_1"/>
    <origin xyz="-278.61 -24.39 -3.795"/>
  </joint>
  <link name="stern_aft_2"/>
  <joint name="stern_aft_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_aft_2"/>
    <origin xyz="-278.61 -24.39 3.795"/>
  </joint>
  <link name="stern_aft_3"/>
  <joint name="stern_aft_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_aft_3"/>
    <origin xyz="-278.61 24.39 -3.795"/>
  </joint>
  <link name="stern_aft_4"/>
  <joint name="stern_aft_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_aft_4"/>
    <origin xyz="-278.61 24.39 3.795"/>
  </joint>
  <link name="stern_port_1"/>
  <joint name="stern_port_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_port_1"/>
    <origin xyz="-265.795 35.61 -3.795"/>
  </joint>
  <link name="stern_port_2"/>
  <joint name="stern_port_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_port_2"/>
    <origin xyz="-258.205 35.61 -3.795"/>
  </joint>
  <link name="stern_port_3"/>
  <joint name="stern_port_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_port_3"/>
    <origin xyz="-265.795 35.61 3.795"/>
  </joint>
  <link name="stern_port_4"/>
  <joint name="stern_port_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_port_4"/>
    <origin xyz="-258.205 35.61 3.795"/>
  </joint>
  <link name="stern_starboard_1"/>
  <joint name="stern_starboard_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_starboard_1"/>
    <origin xyz="-265.795 -35.61 -3.795"/>
  </joint>
  <link name="stern_starboard_2"/>
  <joint name="stern_starboard_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_starboard_2"/>
    <origin xyz="-258.205 -35.61 -3.795"/>
  </joint>
  <link name="stern_starboard_3"/>
  <joint name="stern_starboard_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_starboard_3"/>
    <origin xyz="-265.795 -35.61 3.795"/>
  </joint>
  <link name="stern_starboard_4"/>
  <joint name="stern_starboard_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_starboard_4"/>
    <origin xyz="-258.205 -35.61 3.795"/>
  </joint>
  <link name="stern_up_1"/>
  <joint name="stern_up_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_up_1"/>
    <origin xyz="-265.795 -3.795 16.61"/>
  </joint>
  <link name="stern_up_2"/>
  <joint name="stern_up_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_up_2"/>
    <origin xyz="-265.795 3.795 16.61"/>
  </joint>
  <link name="stern_up_3"/>
  <joint name="stern_up_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_up_3"/>
    <origin xyz="-258.205 -3.795 16.61"/>
  </joint>
  <link name="stern_up_4"/>
  <joint name="stern_up_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_up_4"/>
    <origin xyz="-258.205 3.795 16.61"/>
  </joint>
  <link name="stern_down_1"/>
  <joint name="stern_down_1_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_down_1"/>
    <origin xyz="-265.795 -3.795 -16.61"/>
  </joint>
  <link name="stern_down_2"/>
  <joint name="stern_down_2_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_down_2"/>
    <origin xyz="-265.795 3.795 -16.61"/>
  </joint>
  <link name="stern_down_3"/>
  <joint name="stern_down_3_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_down_3"/>
    <origin xyz="-258.205 -3.795 -16.61"/>
  </joint>
  <link name="stern_down_4"/>
  <joint name="stern_down_4_joint" type="fixed">
    <parent link="hull"/>
    <child link="stern_down_4"/>
    <origin xyz="-258.205 3.795 -16.61"/>
  </joint>
  <link name="main"/>
  <joint name="main_joint" type="fixed">
    <parent link="hull"/>
    <child link="main"/>
    <origin xyz="-299.9 0 0"/>
  </joint>
  <link name="nose"/>
  <joint name="nose_joint" type="fixed">
    <parent link="hull"/>
    <child link="nose"/>
    <origin xyz="300 0 0"/>
  </joint>
  <link name="keel"/>
  <joint name="keel_joint" type="fixed">
    <parent link="hull"/>
    <child link="keel"/>
    <origin xyz="-90 0 -62" rpy="0 1.5707963267948963 0"/>
  </joint>
  <link name="side"/>
  <joint name="side_joint" type="fixed">
    <parent link="hull"/>
    <child link="side"/>
    <origin xyz="0 80 0" rpy="0 0 1.5707963267948968"/>
  </joint>
  <link name="shuttle"/>
  <joint name="shuttle_joint" type="fixed">
    <parent link="hull"/>
    <child link="shuttle"/>
    <origin xyz="0 -72 0" rpy="0 0 -1.5707963267948968"/>
  </joint>
  <sim3d version="1">
    <port link="nose" kind="probe" diameter="12"/>
    <port link="keel" kind="drogue" diameter="12"/>
    <port link="side" kind="drogue" diameter="2"/>
    <port link="shuttle" kind="drogue" diameter="0.8"/>
    <thruster link="bow_forward_1" axis="-1 0 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_forward_2" axis="-1 0 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_forward_3" axis="-1 0 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_forward_4" axis="-1 0 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_aft_1" axis="1 0 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_aft_2" axis="1 0 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_aft_3" axis="1 0 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_aft_4" axis="1 0 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_port_1" axis="0 -1 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_port_2" axis="0 -1 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_port_3" axis="0 -1 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_port_4" axis="0 -1 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_starboard_1" axis="0 1 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_starboard_2" axis="0 1 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_starboard_3" axis="0 1 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_starboard_4" axis="0 1 0" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_up_1" axis="0 0 -1" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_up_2" axis="0 0 -1" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_up_3" axis="0 0 -1" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_up_4" axis="0 0 -1" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_down_1" axis="0 0 1" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_down_2" axis="0 0 1" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_down_3" axis="0 0 1" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="bow_down_4" axis="0 0 1" max_thrust="425000000" pod="bow" auxiliary="true"/>
    <thruster link="port_front_forward_1" axis="-1 0 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_forward_2" axis="-1 0 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_forward_3" axis="-1 0 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_forward_4" axis="-1 0 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_aft_1" axis="1 0 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_aft_2" axis="1 0 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_aft_3" axis="1 0 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_aft_4" axis="1 0 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_port_1" axis="0 -1 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_port_2" axis="0 -1 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_port_3" axis="0 -1 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_port_4" axis="0 -1 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_starboard_1" axis="0 1 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_starboard_2" axis="0 1 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_starboard_3" axis="0 1 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_starboard_4" axis="0 1 0" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_up_1" axis="0 0 -1" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_up_2" axis="0 0 -1" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_up_3" axis="0 0 -1" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_up_4" axis="0 0 -1" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_down_1" axis="0 0 1" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_down_2" axis="0 0 1" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_down_3" axis="0 0 1" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="port_front_down_4" axis="0 0 1" max_thrust="425000000" pod="port_front" auxiliary="true"/>
    <thruster link="starboard_front_forward_1" axis="-1 0 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_forward_2" axis="-1 0 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_forward_3" axis="-1 0 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_forward_4" axis="-1 0 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_aft_1" axis="1 0 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_aft_2" axis="1 0 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_aft_3" axis="1 0 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_aft_4" axis="1 0 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_port_1" axis="0 -1 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_port_2" axis="0 -1 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_port_3" axis="0 -1 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_port_4" axis="0 -1 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_starboard_1" axis="0 1 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_starboard_2" axis="0 1 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_starboard_3" axis="0 1 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_starboard_4" axis="0 1 0" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_up_1" axis="0 0 -1" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_up_2" axis="0 0 -1" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_up_3" axis="0 0 -1" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_up_4" axis="0 0 -1" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_down_1" axis="0 0 1" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_down_2" axis="0 0 1" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_down_3" axis="0 0 1" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="starboard_front_down_4" axis="0 0 1" max_thrust="425000000" pod="starboard_front" auxiliary="true"/>
    <thruster link="port_rear_forward_1" axis="-1 0 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_forward_2" axis="-1 0 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_forward_3" axis="-1 0 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_forward_4" axis="-1 0 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_aft_1" axis="1 0 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_aft_2" axis="1 0 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_aft_3" axis="1 0 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_aft_4" axis="1 0 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_port_1" axis="0 -1 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_port_2" axis="0 -1 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_port_3" axis="0 -1 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_port_4" axis="0 -1 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_starboard_1" axis="0 1 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_starboard_2" axis="0 1 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_starboard_3" axis="0 1 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_starboard_4" axis="0 1 0" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_up_1" axis="0 0 -1" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_up_2" axis="0 0 -1" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_up_3" axis="0 0 -1" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_up_4" axis="0 0 -1" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_down_1" axis="0 0 1" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_down_2" axis="0 0 1" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_down_3" axis="0 0 1" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="port_rear_down_4" axis="0 0 1" max_thrust="425000000" pod="port_rear" auxiliary="true"/>
    <thruster link="starboard_rear_forward_1" axis="-1 0 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_forward_2" axis="-1 0 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_forward_3" axis="-1 0 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_forward_4" axis="-1 0 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_aft_1" axis="1 0 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_aft_2" axis="1 0 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_aft_3" axis="1 0 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_aft_4" axis="1 0 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_port_1" axis="0 -1 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_port_2" axis="0 -1 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_port_3" axis="0 -1 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_port_4" axis="0 -1 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_starboard_1" axis="0 1 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_starboard_2" axis="0 1 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_starboard_3" axis="0 1 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_starboard_4" axis="0 1 0" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_up_1" axis="0 0 -1" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_up_2" axis="0 0 -1" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_up_3" axis="0 0 -1" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_up_4" axis="0 0 -1" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_down_1" axis="0 0 1" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_down_2" axis="0 0 1" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_down_3" axis="0 0 1" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="starboard_rear_down_4" axis="0 0 1" max_thrust="425000000" pod="starboard_rear" auxiliary="true"/>
    <thruster link="stern_forward_1" axis="-1 0 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_forward_2" axis="-1 0 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_forward_3" axis="-1 0 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_forward_4" axis="-1 0 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_aft_1" axis="1 0 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_aft_2" axis="1 0 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_aft_3" axis="1 0 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_aft_4" axis="1 0 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_port_1" axis="0 -1 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_port_2" axis="0 -1 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_port_3" axis="0 -1 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_port_4" axis="0 -1 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_starboard_1" axis="0 1 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_starboard_2" axis="0 1 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_starboard_3" axis="0 1 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_starboard_4" axis="0 1 0" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_up_1" axis="0 0 -1" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_up_2" axis="0 0 -1" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_up_3" axis="0 0 -1" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_up_4" axis="0 0 -1" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_down_1" axis="0 0 1" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_down_2" axis="0 0 1" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_down_3" axis="0 0 1" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="stern_down_4" axis="0 0 1" max_thrust="425000000" pod="stern" auxiliary="true"/>
    <thruster link="main" axis="1 0 0" max_thrust="30000000000" role="main" auxiliary="true"/>
  </sim3d>
</robot>
