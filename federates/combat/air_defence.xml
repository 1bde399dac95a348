<?xml version="1.0" encoding="UTF-8"?>
<objectModel xmlns="http://standards.ieee.org/IEEE1516-2010">
  <modelIdentification>
    <name>Air defence</name>
    <type>FOM</type>
    <version>1</version>
    <description>What the federates of LRD's combat case tell each other.</description>
  </modelIdentification>
  <objects>
    <objectClass>
      <name>HLAobjectRoot</name>
      <objectClass>
        <name>Entity</name>
        <attribute>
          <name>x</name>
          <dataType>Kilometres</dataType>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>To the east.</semantics>
        </attribute>
        <attribute>
          <name>y</name>
          <dataType>Kilometres</dataType>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>To the north.</semantics>
        </attribute>
        <objectClass>
          <name>Aircraft</name>
          <attribute>
            <name>number</name>
            <dataType>Number</dataType>
            <transportation>HLAreliable</transportation>
            <order>TimeStamp</order>
          </attribute>
          <attribute>
            <name>wave</name>
            <dataType>Index</dataType>
            <transportation>HLAreliable</transportation>
            <order>TimeStamp</order>
          </attribute>
        </objectClass>
        <objectClass>
          <name>Missile</name>
          <attribute>
            <name>battery</name>
            <dataType>Index</dataType>
            <transportation>HLAreliable</transportation>
            <order>TimeStamp</order>
          </attribute>
          <attribute>
            <name>disarmed</name>
            <dataType>HLAboolean</dataType>
            <transportation>HLAreliable</transportation>
            <order>TimeStamp</order>
            <semantics>Its target has gone, and the umpire has taken it over.</semantics>
          </attribute>
        </objectClass>
      </objectClass>
    </objectClass>
  </objects>
  <interactions>
    <interactionClass>
      <name>HLAinteractionRoot</name>
      <interactionClass>
        <name>Plot</name>
        <transportation>HLAreliable</transportation>
        <order>TimeStamp</order>
        <semantics>A radar has seen an aircraft.</semantics>
        <parameter><name>target</name><dataType>Number</dataType></parameter>
        <parameter><name>x</name><dataType>Kilometres</dataType></parameter>
        <parameter><name>y</name><dataType>Kilometres</dataType></parameter>
      </interactionClass>
      <interactionClass>
        <name>Assignment</name>
        <transportation>HLAreliable</transportation>
        <order>TimeStamp</order>
        <semantics>The command post gives a target to a battery.</semantics>
        <parameter><name>battery</name><dataType>Index</dataType></parameter>
        <parameter><name>target</name><dataType>Number</dataType></parameter>
      </interactionClass>
      <interactionClass>
        <name>Intercept</name>
        <transportation>HLAreliable</transportation>
        <order>TimeStamp</order>
        <semantics>How an assignment has ended.</semantics>
        <parameter><name>battery</name><dataType>Index</dataType></parameter>
        <parameter><name>target</name><dataType>Number</dataType></parameter>
        <parameter><name>fired</name><dataType>HLAboolean</dataType></parameter>
        <parameter><name>reached</name><dataType>HLAboolean</dataType></parameter>
      </interactionClass>
      <interactionClass>
        <name>Verdict</name>
        <transportation>HLAreliable</transportation>
        <order>TimeStamp</order>
        <semantics>The umpire has judged an intercept.</semantics>
        <parameter><name>battery</name><dataType>Index</dataType></parameter>
        <parameter><name>target</name><dataType>Number</dataType></parameter>
        <parameter><name>fired</name><dataType>HLAboolean</dataType></parameter>
        <parameter><name>destroyed</name><dataType>HLAboolean</dataType></parameter>
      </interactionClass>
      <interactionClass>
        <name>Strike</name>
        <transportation>HLAreliable</transportation>
        <order>TimeStamp</order>
        <semantics>An aircraft has come to the end of its route.</semantics>
        <parameter><name>target</name><dataType>Number</dataType></parameter>
      </interactionClass>
    </interactionClass>
  </interactions>
  <dataTypes>
    <simpleDataTypes>
      <simpleData>
        <name>Kilometres</name>
        <representation>HLAfloat64BE</representation>
        <semantics>On flat ground.</semantics>
      </simpleData>
      <simpleData>
        <name>Number</name>
        <representation>HLAinteger32BE</representation>
        <semantics>Of an aircraft: its place in the order of take-off.</semantics>
      </simpleData>
      <simpleData>
        <name>Index</name>
        <representation>HLAinteger32BE</representation>
        <semantics>A place in one of the scenario's lists, from 0.</semantics>
      </simpleData>
    </simpleDataTypes>
  </dataTypes>
</objectModel>
