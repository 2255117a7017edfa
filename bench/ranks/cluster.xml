<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 512 hosts of one core on one switch that never blocks. Each has a link of 100 Gbit/s in each
     direction, and a message crosses two links, so it takes at least 2 microseconds. -->
<platform version="4.1">
  <config>
    <!-- Computing takes as long as it does on the machine that simulates it. Stretches below
         a microsecond are left out. -->
    <prop id="smpi/host-speed" value="1Gf"/>
    <prop id="smpi/cpu-threshold" value="1e-6"/>
    <!-- The links' own figures, in place of SMPI's corrections for TCP on Ethernet. -->
    <prop id="network/crosstraffic" value="0"/>
    <prop id="smpi/bw-factor" value="0:1"/>
    <prop id="smpi/lat-factor" value="0:1"/>
    <!-- A send or a receive costs its caller 0.25 microseconds. No message leaves before its
         receiver is ready, however small. -->
    <prop id="smpi/os" value="0:2.5e-7:0"/>
    <prop id="smpi/ois" value="0:2.5e-7:0"/>
    <prop id="smpi/or" value="0:2.5e-7:0"/>
    <prop id="smpi/send-is-detached-thresh" value="0"/>
  </config>
  <cluster id="cluster" prefix="host" suffix="" radical="0-511" speed="1Gf" bw="100Gbps" lat="1us"
           sharing_policy="SPLITDUPLEX"/>
</platform>
