#include "model/fom_file.h"

#include <fstream>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd::model {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

// The modules are named 0.xml, 1.xml and so on.
absl::StatusOr<ObjectModel> Read(const std::vector<std::string>& modules) {
  std::vector<std::string> paths;
  for (const std::string& text : modules)
    std::ofstream(paths.emplace_back(absl::StrCat(testing::TempDir(), paths.size(), ".xml")))
        << text;
  return ReadObjectModel(paths);
}

std::string ErrorOf(const std::vector<std::string>& modules) {
  return std::string(Read(modules).status().message());
}

// In the form of 2000, with `inside` on the second line.
std::string Car(const std::string& inside) {
  return absl::StrCat("<objectModel><objects><objectClass name='Root'><objectClass name='Car'>\n",
                      inside, "</objectClass></objectClass></objects></objectModel>");
}

constexpr char kLaterForm[] =
    R"(<o:objectModel xmlns:o="urn:test"><o:objects><o:objectClass><o:name>Root</o:name>
  <o:objectClass><o:name> Car </o:name>
    <o:attribute><o:name>Load</o:name><o:dataType>Cargo</o:dataType><o:order>timestamp</o:order></o:attribute>
  </o:objectClass></o:objectClass></o:objects>
  <o:dataTypes><o:variantRecordDataTypes><o:variantRecordData><o:name>Cargo</o:name>
    <o:discriminant>Full</o:discriminant><o:dataType>HLAboolean</o:dataType><o:encoding>HLAvariantRecord</o:encoding>
    <o:alternative><o:enumerator>HLAfalse</o:enumerator></o:alternative>
    <o:alternative><o:enumerator>HLAtrue</o:enumerator><o:name>Mass</o:name><o:dataType>HLAinteger64BE</o:dataType></o:alternative>
  </o:variantRecordData></o:variantRecordDataTypes></o:dataTypes></o:objectModel>)";

TEST(FomFileTest, MergesModulesOfEitherFormInAnyOrder) {
  const std::string early =
      Car("<attribute name='Load' order='TimeStamp'/><attribute name='Spare' dataType='Cargo'/>");
  for (const ObjectModel& model :
       {*Read({early, kLaterForm}), *Read({kLaterForm, early, kLaterForm})}) {
    const ObjectModel::Class& car = model.object_classes.at("Root.Car");
    ASSERT_EQ(car.members.size(), 2);
    EXPECT_EQ(car.members[0].data_type, "Cargo");
    EXPECT_EQ(car.members[0].order, "TimeStamp");
    EXPECT_THAT(model.data_types.at("Cargo").Definition(),
                HasSubstr("HLAtrue -> Mass: HLAinteger64BE"));
  }
}

TEST(FomFileTest, AConflictNamesBothFilesAndLines) {
  EXPECT_THAT(
      ErrorOf({kLaterForm, Car("<attribute name='Load' dataType='HLAbyte'/>")}),
      ContainsRegex(
          "1.xml:2: the data type of Root.Car.Load is 'HLAbyte' here, but 'Cargo' at .*0.xml:3"));
  std::string other = kLaterForm;
  other.replace(other.find("64BE"), 4, "64LE");
  EXPECT_THAT(
      ErrorOf({kLaterForm, other}),
      ContainsRegex("1.xml:5: the definition of Cargo is .*64LE' here, but .*64BE' at .*0.xml:5"));
  EXPECT_THAT(
      ErrorOf({kLaterForm, Car("<objectClass name='Van'><attribute name='Load'/></objectClass>")}),
      ContainsRegex("1.xml:2: Root.Car.Van inherits 'Load' already, from Root.Car at .*0.xml:3"));
}

TEST(FomFileTest, AModuleMayAddEnumerators) {
  const auto side = [](const std::string& enumerator) {
    return absl::StrCat(
        "<objectModel><dataTypes><all><enumeratedData name='Side' "
        "representation='HLAoctet'><enumerator ",
        enumerator, "/></enumeratedData></all></dataTypes></objectModel>");
  };
  const std::string red = side("name='Red' values='1'");
  EXPECT_EQ(Read({red, side("name='Blue' values='2'"), red})->data_types.at("Side").Definition(),
            "HLAoctet, Blue=2, Red=1");
  EXPECT_THAT(ErrorOf({red, side("name='Blue' values='1'")}),
              ContainsRegex("1.xml:1: a part of Side is 'Blue=1' here, but 'Red=1' at .*0.xml:1"));
}

TEST(FomFileTest, SaysWhatIsWrongWithAFile) {
  EXPECT_THAT(ErrorOf({Car("<attribute name='A' dataType='HLAfloat64be'/>")}),
              ContainsRegex("0.xml:2: no module defines .* 'HLAfloat64BE'"));
  EXPECT_THAT(ErrorOf({Car("<attribute name='A'>")}),
              HasSubstr("0.xml:2: this is not well-formed XML"));
  EXPECT_THAT(ErrorOf({Car("<attribute/>")}), HasSubstr("0.xml:2: <attribute> needs one name"));
  EXPECT_THAT(ErrorOf({"<html/>"}), HasSubstr("begins with <objectModel>"));
  EXPECT_THAT(ErrorOf({";; old\n(FED (Federation Cars))"}), HasSubstr("is an HLA 1.3 .fed file"));
  std::string deep;
  for (int level = 0; level < 100'000; ++level) deep += "<objectClass name='C'>";
  for (int level = 0; level < 100'000; ++level) deep += "</objectClass>";
  EXPECT_THAT(ErrorOf({Car(deep)}), HasSubstr("at most 64 deep"));
}

TEST(FomFileTest, ExpandsNoEntity) {
  const std::string secret = testing::TempDir() + "secret";
  std::ofstream(secret) << "Secret";
  const ObjectModel model =
      *Read({absl::StrCat("<!DOCTYPE objectModel [<!ENTITY e SYSTEM '", secret, "'>]>",
                          Car("<attribute><name>&e;</name></attribute>"))});
  EXPECT_EQ(model.object_classes.at("Root.Car").members[0].name, "&e;");
}

}  // namespace
}  // namespace lrd::model
