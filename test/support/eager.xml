<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS for the tests' own nodes. By default it repeats an announcement that was missed, and
  asks for acknowledgements, only every 3 s. The node under test never gets this profile.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="eager" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>200000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
  <publisher profile_name="eager" is_default_profile="true">
    <times>
      <heartbeatPeriod><sec>0</sec><nanosec>50000000</nanosec></heartbeatPeriod>
    </times>
  </publisher>
</profiles>
