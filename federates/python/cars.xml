<?xml version="1.0" encoding="UTF-8"?>
<!-- A small object model for the tests of Python and of the gateway. -->
<objectModel>
  <objects>
    <objectClass name="HLAobjectRoot">
      <objectClass name="Car">
        <attribute name="Place" dataType="Place"/>
        <attribute name="Lamp" dataType="HLAswitch"/>
        <objectClass name="Van">
          <attribute name="Name" dataType="HLAunicodeString"/>
          <attribute name="Full" dataType="HLAboolean"/>
          <attribute name="Load" dataType="HLAopaqueData"/>
          <attribute name="Route" dataType="Route"/>
          <attribute name="Grid" dataType="Grid"/>
          <attribute name="Secret" dataType="Secret"/>
        </objectClass>
      </objectClass>
    </objectClass>
  </objects>
  <dataTypes>
    <arrayDataTypes>
      <arrayData name="Route" dataType="Place" cardinality="Dynamic" encoding="HLAvariableArray"/>
      <arrayData name="Grid" dataType="HLAinteger16BE" cardinality="2, 2" encoding="HLAfixedArray"/>
      <arrayData name="Secret" dataType="HLAbyte" cardinality="Dynamic" encoding="OurOwn"/>
    </arrayDataTypes>
    <fixedRecordDataTypes>
      <fixedRecordData name="Place" encoding="HLAfixedRecord">
        <field name="X" dataType="HLAfloat32BE"/>
        <field name="Floor" dataType="HLAinteger16BE"/>
      </fixedRecordData>
    </fixedRecordDataTypes>
  </dataTypes>
</objectModel>
