<?xml version="1.0"?>
<package format="3">
  <name>edi_marl_ros</name>
  <version>0.1.0</version>
  <description>Robot teams that talk only when it matters.</description>
  <license>Apache-2.0</license>
  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
