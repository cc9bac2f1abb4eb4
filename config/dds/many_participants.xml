<?xml version="1.0" encoding="UTF-8"?>
<!-- With discovery kept to localhost, Fast DDS looks for only 32 participants. This makes it look for 80. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>many_participants</transport_id>
      <type>UDPv4</type>
      <maxInitialPeersRange>80</maxInitialPeersRange>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="edi_marl_ros" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>many_participants</transport_id></userTransports>
    </rtps>
  </participant>
</profiles>
