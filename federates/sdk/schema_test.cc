#include "federates/sdk/schema.h"

#include "federates/sdk/core/records.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lrd/message.h"

namespace lrd::sdk {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr char kModel[] = R"(<objectModel><objects><objectClass name='Root'>
  <attribute name='HLAprivilegeToDeleteObject' transportation='HLAreliable'/>
  <objectClass name='Car'>
    <attribute name='Speed' dataType='HLAfloat32BE' transportation='HLAbestEffort'/>
    <objectClass name='Van'>
      <attribute name='Name' dataType='HLAunicodeString'/><attribute name='Plate' dataType='HLAASCIIstring'/>
      <attribute name='Lamp' dataType='HLAswitch'/><attribute name='Full' dataType='HLAboolean'/>
      <attribute name='Route' dataType='Route'/><attribute name='Place' dataType='Place'/>
      <attribute name='Load' dataType='HLAopaqueData'/><attribute name='Loose'/>
    </objectClass></objectClass>
  <objectClass name='Toy'><objectClass name='Van'/></objectClass></objectClass></objects>
  <interactions><interactionClass name='Honk' transportation='HLAbestEffort'/></interactions>
  <dataTypes><all>
    <arrayData name='Route' dataType='HLAinteger16BE' cardinality='Dynamic' encoding='HLAvariableArray'/>
    <fixedRecordData name='Place'><field name='X' dataType='HLAfloat64BE'/></fixedRecordData>
  </all></dataTypes></objectModel>)";

class SchemaTest : public testing::Test {
 protected:
  const ClassSchema& Class(std::string_view name) { return **schema_->Find(name); }

  // What a subscriber to `seen_as` gets of a van.
  Message Deliver(Fields fields, std::string_view seen_as) {
    EXPECT_EQ(Class("Car.Van").Encode(fields, scratch_), absl::OkStatus());
    wire_.resize(core::MaxEncodedSize(scratch_.fields()));
    net::ByteWriter out(wire_.data());
    core::WriteFields(scratch_.fields(), out);
    wire_.resize(out.size());
    return {.encoded = wire_, .schema = &Class(seen_as)};
  }

  std::string ErrorOf(Fields fields) {
    return std::string(Class("Car.Van").Encode(fields, scratch_).message());
  }

  const std::unique_ptr<Schema> schema_ = *Schema::Create({{"cars.xml", kModel}});
  EncodedFields scratch_;
  std::string wire_;
};

TEST_F(SchemaTest, FindsAClassByAnyUniqueEnding) {
  const ClassSchema& van = Class("Root.Car.Van");
  EXPECT_EQ(van.short_name, "Car.Van");
  EXPECT_THAT(Class("Car").family, ElementsAre(&Class("Car"), &van));
  EXPECT_EQ(Class("Root").family.size(), 5);
  EXPECT_FALSE(Class("Honk").is_object);
  EXPECT_EQ(
      schema_->Find("Van").status(),
      absl::InvalidArgumentError("several classes are named 'Van'; say which: Car.Van, Toy.Van"));
  EXPECT_EQ(schema_->Find("ar").status(),
            absl::NotFoundError("the object model has no class 'ar'; did you mean 'Car'?"));
}

TEST_F(SchemaTest, AClassIsBestEffortIfAllOfItIs) {
  EXPECT_TRUE(Class("Car").best_effort);
  EXPECT_TRUE(Class("Honk").best_effort);
  EXPECT_FALSE(Class("Car.Van").best_effort);
  EXPECT_FALSE(Class("Toy").best_effort);
}

TEST_F(SchemaTest, ValuesTravelAsHlaBytesAndAreReadByTheirTypes) {
  const Message m = Deliver({{"Speed", 1.5},
                             {"Name", "Zo\u00eb"},
                             {"Plate", "AB"},
                             {"Lamp", "Enabled"},
                             {"Full", true},
                             {"Route", std::vector<int>{1, -2}},
                             {"Place", Record{{"X", 4}}},
                             {"Load", std::vector<uint8_t>{65, 66}},
                             {"Loose", 7}},
                            "Car.Van");
  EXPECT_EQ(m.Get<Encoded>("Speed").bytes, std::string_view("\x3f\xc0\0\0", 4));
  EXPECT_EQ(m.Get<double>("Speed"), 1.5);
  EXPECT_EQ(m.Get<std::string>("Name"), "Zo\u00eb");
  EXPECT_EQ(m.Get<std::string_view>("Plate"), "AB");
  EXPECT_EQ(m.Get<int>("Lamp"), 1);
  EXPECT_EQ(m.Get<std::string>("Lamp"), "Enabled");
  EXPECT_TRUE(m.Get<bool>("Full"));
  EXPECT_THAT(m.Get<std::vector<double>>("Route"), ElementsAre(1, -2));
  EXPECT_EQ(m.Get<Datum>("Place")["X"], 4);
  EXPECT_EQ(m.Get<Datum>("Load"), Bytes("AB"));
  EXPECT_EQ(m.At("Loose").type, ValueType::kInteger);
  EXPECT_THAT([&] { m.Get<int>("Speed"); },
              ThrowsMessage<Error>(HasSubstr("the value 'Speed' is 1.5")));
}

TEST_F(SchemaTest, ASubscriberSeesOnlyItsOwnClass) {
  const Message m = Deliver({{"Plate", "AB"}, {"Speed", 2}}, "Car");
  ASSERT_EQ(m.values().size(), 1);
  EXPECT_EQ(m.values()[0].As<int>(), 2);
  EXPECT_THROW(m.Find("Plate"), Error);
  EXPECT_THAT(
      [&] { m.Get("speed", 0.0); },
      ThrowsMessage<Error>(HasSubstr("Car has no attribute 'speed'; did you mean 'Speed'?")));
  EXPECT_TRUE(Class("Car").SeesAny(m.encoded));

  const Message plate = Deliver({{"Plate", "AB"}}, "Car");
  EXPECT_EQ(plate.Get("Speed", 9), 9);
  EXPECT_FALSE(Class("Car").SeesAny(plate.encoded));
}

TEST_F(SchemaTest, RefusesWhatDoesNotFit) {
  EXPECT_EQ(Deliver({{"Lamp", Encoded{{"\0\0\0\1", 4}}}}, "Car.Van").Get<Datum>("Lamp"), "Enabled");
  EXPECT_THAT(ErrorOf({{"Lamp", Encoded{"abc"}}}), HasSubstr("Lamp: the bytes end after 3"));
  EXPECT_THAT(ErrorOf({{"Lump", 1}}), HasSubstr("did you mean 'Lamp'?"));
  EXPECT_THAT(ErrorOf({{"Loose", List{1}}}), HasSubstr("no data type"));
  EXPECT_THAT(ErrorOf({{"Route", Array{"f8", "abc"}}}), HasSubstr("do not fit the layout"));
  EXPECT_THAT(ErrorOf({{"Route", Array{"f8 4000000000 0", ""}}}), HasSubstr("at most"));
}

}  // namespace
}  // namespace lrd::sdk
