// Unless a test names their source, the bytes are worked out from the rules of IEEE 1516.2.

#include "model/codec.h"

#include "absl/log/check.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "model/fom_file.h"
#include "model/random_datum.h"
#include "model/standard_types.h"

namespace lrd::model {
namespace {

using ::testing::HasSubstr;

constexpr char kTypes[] = R"(
<basicData name='U8' size='8' endian='Big' encoding='8-bit unsigned integer.'/>
<basicData name='I24' size='24' endian='Little' encoding="two's complement"/>
<basicData name='Wide' size='128' endian='Big'/>
<simpleData name='Metres' representation='HLAfloat64BE'/>
<enumeratedData name='Day' representation='HLAoctet'>
  <enumerator name='Mon' values='1'/><enumerator name='Tue' values='2'/>
  <enumerator name='Wed' values='9'/><enumerator name='Thu' values='4'/>
  <enumerator name='Fri' values='5'/><enumerator name='Sat' values='6, 7'/>
  <enumerator name='Sun' values='8'/></enumeratedData>
<enumeratedData name='Shape' representation='HLAinteger32BE'>
  <enumerator name='Dot' values='1'/><enumerator name='Line' values='2'/></enumeratedData>
<fixedRecordData name='Mixed' encoding='HLAfixedRecord'><field name='A' dataType='HLAoctet'/>
  <field name='B' dataType='HLAboolean'/><field name='C' dataType='Metres'/></fixedRecordData>
<fixedRecordData name='Pair' encoding='HLAfixedRecord'>
  <field name='Count' dataType='HLAinteger32BE'/><field name='Day' dataType='Day'/></fixedRecordData>
<fixedRecordData name='Padded' encoding='HLAfixedRecord'><field name='Name' dataType='CString'/>
  <field name='To32' dataType='Pad32'/><field name='Tail' dataType='U8'/>
  <field name='To64' dataType='Pad64'/></fixedRecordData>
<fixedRecordData name='Nested' encoding='HLAfixedRecord'><field name='Flag' dataType='U8'/>
  <field name='Reals' dataType='Reals'/><field name='Plan' dataType='Plan'/>
  <field name='Open' dataType='Open'/><field name='Pairs' dataType='Pairs'/></fixedRecordData>
<fixedRecordData name='SphericalHarmonicAntennaStruct'><field name='Order' dataType='U8'/>
  <field name='Coefficients' dataType='Numbers'/><field name='Tail' dataType='U8'/></fixedRecordData>
<arrayData name='Numbers' dataType='HLAinteger16BE' cardinality='Dynamic' encoding='RPRlengthlessArray'/>
<arrayData name='Pairs' dataType='Pair' cardinality='2' encoding='HLAfixedArray'/>
<arrayData name='Reals' dataType='Metres' cardinality='Dynamic' encoding='HLAvariableArray'/>
<arrayData name='Few' dataType='U8' cardinality='[1..3]' encoding='HLAvariableArray'/>
<arrayData name='Grid' dataType='U8' cardinality='2, 3' encoding='HLAfixedArray'/>
<arrayData name='Ragged' dataType='U8' cardinality='Dynamic,Dynamic' encoding='HLAvariableArray'/>
<arrayData name='Marking' dataType='HLAASCIIchar' cardinality='4' encoding='HLAfixedArray'/>
<arrayData name='Rest' dataType='Pair' cardinality='Dynamic' encoding='RPRlengthlessArray'/>
<arrayData name='CString' dataType='HLAASCIIchar' cardinality='Dynamic' encoding='RPRnullTerminatedArray'/>
<arrayData name='Ids' dataType='HLAinteger16BE' cardinality='Dynamic' encoding='RPRnullTerminatedArray'/>
<arrayData name='Pad32' dataType='HLAbyte' cardinality='Dynamic' encoding='RPRpaddingTo32Array'/>
<arrayData name='Pad64' dataType='HLAbyte' cardinality='Dynamic' encoding='RPRpaddingTo64Array'/>
<variantRecordData name='Plan' discriminant='Day' dataType='Day' encoding='HLAvariantRecord'>
  <alternative enumerator='[Tue..Thu]' name='Hours' dataType='HLAinteger16BE'/>
  <alternative enumerator='Mon, Sat' name='Walk' dataType='Metres'/>
  <alternative enumerator='Sun' name='NA' dataType='NA'/>
  <alternative enumerator='HLAother' name='Mood' dataType='U8'/></variantRecordData>
<variantRecordData name='Open' discriminant='Day' dataType='Day' encoding='HLAextendableVariantRecord'>
  <alternative enumerator='Mon' name='Count' dataType='HLAinteger32BE'/>
  <alternative enumerator='Tue' name='Note' dataType='HLAASCIIstring'/></variantRecordData>
<variantRecordData name='Figure' discriminant='Shape' dataType='Shape' encoding='RPRextendedVariantRecord'>
  <alternative enumerator='Line' name='Length' dataType='Metres'/></variantRecordData>)";

ObjectModel ModelOf(const std::string& types) {
  const std::vector<FomModule> modules = {
      {"test.xml",
       absl::StrCat("<objectModel><dataTypes><all>", types, "</all></dataTypes></objectModel>")}};
  absl::StatusOr<ObjectModel> model = ReadObjectModel(modules);
  CHECK_OK(model.status());
  return *std::move(model);
}

std::string FromHex(std::string_view hex) {
  std::string bytes;
  CHECK(absl::HexStringToBytes(absl::StrReplaceAll(hex, {{" ", ""}}), &bytes));
  return bytes;
}

// The bytes in hexadecimal, or the error.
std::string Written(const Encodings& types, std::string_view type, const Datum& value) {
  std::string bytes;
  const absl::Status status = Encode(*types.Find(type), "v", value, bytes);
  return status.ok() ? absl::BytesToHexString(bytes) : std::string(status.message());
}

class CodecTest : public testing::Test {
 protected:
  std::string Write(std::string_view type, const Datum& value) {
    return Written(types_, type, value);
  }

  // The value, or the error.
  Datum Read(std::string_view type, std::string_view hex) {
    const absl::StatusOr<Datum> value = Decode(*types_.Find(type), "v", FromHex(hex));
    return value.ok() ? *value : value.status().message();
  }

  void ExpectBothWays(std::string_view type, const Datum& value, std::string_view hex) {
    EXPECT_EQ(Write(type, value), absl::BytesToHexString(FromHex(hex))) << type;
    EXPECT_EQ(Read(type, hex), value) << type;
  }

  const ObjectModel model_ = ModelOf(kTypes);
  const Encodings types_{model_};
};

TEST_F(CodecTest, Numbers) {
  ExpectBothWays("HLAinteger16BE", -2, "fffe");
  ExpectBothWays("HLAinteger32LE", 0x01020304, "04030201");
  ExpectBothWays("HLAinteger64BE", INT64_MIN, "8000000000000000");
  ExpectBothWays("HLAunsignedInteger64LE", UINT64_MAX - 1, "feffffffffffffff");
  ExpectBothWays("HLAoctetPairBE", 0xfe01, "fe01");
  ExpectBothWays("HLAfloat32BE", 1.5, "3fc00000");
  ExpectBothWays("HLAfloat64LE", -2, "00000000000000c0");
  ExpectBothWays("U8", 255, "ff");
  ExpectBothWays("I24", -2, "feffff");
  ExpectBothWays("Wide", Bytes("0123456789012345"), "30313233343536373839303132333435");
  ExpectBothWays("HLAboolean", true, "00000001");
  ExpectBothWays("HLAASCIIchar", "A", "41");
}

TEST_F(CodecTest, AnEnumeratorGoesByNameOrNumber) {
  ExpectBothWays("Day", "Wed", "09");
  ExpectBothWays("Day", 9, "09");
  ExpectBothWays("HLAswitch", "Disabled", "00000000");
  EXPECT_EQ(Write("HLAboolean", "HLAtrue"), "00000001");
  EXPECT_EQ(Read("Day", "07"), "Sat");
  ExpectBothWays("Day", 200, "c8");
}

TEST_F(CodecTest, Texts) {
  ExpectBothWays("HLAASCIIstring", "Hi", "00000002 4869");
  ExpectBothWays("HLAunicodeString", "a\u20ac\U0001d11e", "00000004 0061 20ac d834dd1e");
  ExpectBothWays("HLAopaqueData", Bytes("\xff\0", 2), "00000002 ff00");
  ExpectBothWays("HLAargumentList", List{"a", "b"}, "00000002 00000001 0061 0000 00000001 0062");
  ExpectBothWays("Marking", "ab", "61620000");
  EXPECT_EQ(Read("HLAASCIIstring", "00000001 e9"), "\u00e9");
  EXPECT_EQ(Read("HLAunicodeString", "00000002 d834 0061"), "\ufffda");
}

TEST_F(CodecTest, PaddingComesBetweenPartsButNotAfterTheLast) {
  ExpectBothWays("Mixed", Record{{"A", 7}, {"B", true}, {"C", 1.0}},
                 "07000000 00000001 3ff0000000000000");
  ExpectBothWays("Pairs",
                 List{Record{{"Count", 1}, {"Day", "Mon"}}, Record{{"Count", 2}, {"Day", "Tue"}}},
                 "00000001 01000000 00000002 02");
  ExpectBothWays("Reals", List{1.0}, "00000001 00000000 3ff0000000000000");
  // As CERTI and OpenRTI write it.
  ExpectBothWays("Reals", List{}, "00000000 00000000");
  EXPECT_EQ(Read("Reals", "00000000"), List{});
}

TEST_F(CodecTest, SeveralDimensionsAreArraysOfArrays) {
  ExpectBothWays("Grid", List{List{1, 2, 3}, List{4, 5, 6}}, "010203 040506");
  ExpectBothWays("Ragged", List{List{1}, List{2, 3}}, "00000002 00000001 01000000 00000002 0203");
}

TEST_F(CodecTest, AVariantIsPaddedForItsWidestAlternative) {
  ExpectBothWays("Plan", Record{{"Day", "Wed"}, {"Hours", 3}}, "0900000000000000 0003");
  ExpectBothWays("Plan", Record{{"Day", 7}, {"Walk", 2.0}}, "0700000000000000 4000000000000000");
  ExpectBothWays("Plan", Record{{"Day", "Fri"}, {"Mood", 1}}, "0500000000000000 01");
  ExpectBothWays("Plan", Record{{"Day", "Sun"}}, "08");
  EXPECT_EQ(Write("Plan", Record{{"Hours", 3}}), "02000000000000000003");
}

// These bytes are among the test vectors of the Umbra RTI.
TEST_F(CodecTest, AnExtendableVariantHasItsLength) {
  ExpectBothWays("Open", Record{{"Day", 1}, {"Count", 0x10203040}}, "01000000 00000004 10203040");
  ExpectBothWays("Open", Record{{"Day", 2}, {"Note", "A"}}, "02000000 00000005 00000001 41");
  ExpectBothWays("Open", Record{{"Day", 3}}, "03000000 00000000");
  EXPECT_EQ(Read("Open", "03000000 00000003 616263"), (Record{{"Day", 3}}));
  EXPECT_THAT(Read("Open", "02000000 00000006 00000001 4100").ToString(),
              HasSubstr("v.Note: 1 bytes are left over"));
}

// Worked out from the layouts that TNO's OORTI encoders and Umbra both use.
TEST_F(CodecTest, EncodingsOfTheRprFom) {
  ExpectBothWays("CString", "Hi", "486900");
  ExpectBothWays("Ids", List{1, 256}, "0001 0100 0000");
  ExpectBothWays("Rest", List{Record{{"Count", 1}, {"Day", 1}}, Record{{"Count", 2}, {"Day", 2}}},
                 "00000001 01000000 00000002 02");
  ExpectBothWays("Rest", List{}, "");
  ExpectBothWays("Padded", Record{{"Name", "a"}, {"Tail", 9}}, "61000000 09000000");
  ExpectBothWays("Figure", Record{{"Shape", "Line"}, {"Length", 1.0}},
                 "00000002 00000008 3ff0000000000000");
  ExpectBothWays("Figure", Record{{"Shape", "Dot"}}, "00000001 00000000");
}

TEST_F(CodecTest, AnotherFieldMayGiveTheLengthOfAnArray) {
  constexpr char kAntenna[] = "SphericalHarmonicAntennaStruct";
  ExpectBothWays(kAntenna, Record{{"Order", 1}, {"Coefficients", List{1, 2, 3, 4}}, {"Tail", 5}},
                 "0100 0001 0002 0003 0004 05");
  EXPECT_EQ(Write(kAntenna, Record{{"Coefficients", List{1, 2}}}),
            "v: by its Order it has 1 of Coefficients, not 2");
}

TEST_F(CodecTest, WhatIsLeftOutIsZeroOrAsShortAsItMayBe) {
  EXPECT_EQ(Write("Mixed", Record{{"B", true}}), "00000000000000010000000000000000");
  EXPECT_EQ(Write("Few", {}), "0000000100");
  EXPECT_EQ(Write("Plan", Record{{"Day", "Tue"}}), "02000000000000000000");
}

TEST_F(CodecTest, AnErrorNamesThePathAndTheNearestName) {
  EXPECT_EQ(Write("Nested", Record{{"Pairs", List{Record{}, Record{{"Day", "Thur"}}}}}),
            "v.Pairs[1].Day: Day has no enumerator 'Thur'; did you mean 'Thu'?");
  EXPECT_EQ(Write("Pair", Record{{"count", 1}}),
            "v: Pair has no field 'count'; did you mean 'Count'?");
  EXPECT_EQ(Write("Few", List{256}), "v[0]: 256 is out of the range of U8, which is 0 to 255");
  EXPECT_EQ(Write("Few", List{}), "v: Few has at least 1 elements, not 0");
  EXPECT_EQ(Write("Marking", "abcde"), "v: Marking has 4 elements, not 5");
  EXPECT_EQ(Write("Plan", Record{{"Day", "Mon"}, {"Hours", 1}}),
            "v: this Day chooses Walk, not Hours");
  EXPECT_EQ(Write("U8", 1.5), "v: U8 takes a whole number, not 1.5");
  EXPECT_THAT(Write("Pair", Record{{"Day", 1}, {"Day", 2}}), HasSubstr("given twice"));
  EXPECT_THAT(Write("HLAfloat32BE", 1e39), HasSubstr("out of the range"));
  EXPECT_THAT(Write("HLAboolean", 2), HasSubstr("out of the range"));
  EXPECT_THAT(Write("HLAASCIIstring", "\u00e9"), HasSubstr("not ASCII"));
  EXPECT_THAT(Write("HLAunicodeString", "\xff"), HasSubstr("not UTF-8"));
  EXPECT_THAT(Write("CString", std::string("a\0b", 3)), HasSubstr("end this array early"));
  EXPECT_EQ(Read("Mixed", "07000000 00000001 3ff0"),
            "v.C: the bytes end after 10, which is 6 too soon");
  EXPECT_EQ(Read("U8", "010203"), "v: 2 bytes are left over after 1");
  EXPECT_EQ(Read("CString", "4869"), "v: no null ends this CString");
  EXPECT_EQ(Read("Reals", "7fffffff"), "v: a value may have at most 4194304 parts");
}

TEST_F(CodecTest, RandomValuesComeBackAndDamagedBytesDoNoHarm) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  auto all = StandardTypes();
  all.insert(model_.data_types.begin(), model_.data_types.end());
  for (const auto& [name, unused] : all) {
    const Encoding& type = *types_.Find(name);
    for (int round = 0; round < 200; ++round) {
      const Datum value = RandomDatum(type, random);
      std::string bytes;
      ASSERT_EQ(Encode(type, name, value, bytes), absl::OkStatus());
      ASSERT_EQ(Decode(type, name, bytes).value_or("an error"), value) << name;
      if (bytes.empty()) continue;
      bytes[random() % bytes.size()] = static_cast<char>(random());
      bytes.resize(bytes.size() - random() % 2);
      const absl::StatusOr<Datum> damaged = Decode(type, name, bytes);
      ASSERT_TRUE(damaged.ok() || damaged.status().message().starts_with(name));
    }
  }
}

TEST(CodecLimitsTest, RefusesOnlyTheTypesThatItCannotLayOut) {
  std::string types = R"(
    <fixedRecordData name='Tree'><field name='Branches' dataType='Trees'/></fixedRecordData>
    <arrayData name='Trees' dataType='Tree' cardinality='Dynamic' encoding='HLAvariableArray'/>
    <arrayData name='Own' dataType='HLAbyte' cardinality='2' encoding='Zipped'/>
    <arrayData name='Huge' dataType='HLAbyte' cardinality='2000000000' encoding='HLAfixedArray'/>
    <arrayData name='Rest' dataType='HLAtoken' cardinality='Dynamic' encoding='RPRlengthlessArray'/>
    <fixedRecordData name='Lost'><field name='A' dataType='Rest'/><field name='B' dataType='HLAbyte'/></fixedRecordData>
    <simpleData name='T0' representation='HLAtoken'/>)";
  for (int level = 1; level <= 10'000; ++level) {
    absl::StrAppendFormat(&types,
                          "<fixedRecordData name='T%1$d'><field name='A' dataType='T%2$d'/><field "
                          "name='B' dataType='T%2$d'/></fixedRecordData>",
                          level, level - 1);
  }
  const Encodings all(ModelOf(types));
  EXPECT_THAT(Written(all, "Tree", {}),
              HasSubstr("Tree at test.xml:2 cannot be encoded: it is recursive"));
  EXPECT_THAT(Written(all, "Own", {}), HasSubstr("the encoding 'Zipped' is unknown"));
  EXPECT_THAT(Written(all, "Huge", {}), HasSubstr("at most 268435456 bytes"));
  EXPECT_THAT(Written(all, "Lost", {}), HasSubstr("where the field before B ends"));
  EXPECT_THAT(Written(all, "T10000", {}), HasSubstr("at most 64 deep"));
  EXPECT_THAT(Written(all, "T60", {}), HasSubstr("at most 4194304 parts"));
  EXPECT_THAT(Decode(*all.Find("Rest"), "v", "x").status().message(), HasSubstr("left over"));
  EXPECT_EQ(Written(all, "T3", {}), "");
}

}  // namespace
}  // namespace lrd::model
