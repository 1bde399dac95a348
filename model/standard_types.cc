#include "model/standard_types.h"

#include "absl/strings/str_cat.h"

namespace lrd::model {

std::map<std::string, DataType> StandardTypes() {
  using Names = std::initializer_list<const char*>;
  std::map<std::string, DataType> types;

  const auto basic = [&](const char* stem, const char* bits, const char* encoding) {
    for (const auto& [suffix, endian] : {std::pair("BE", "big"), std::pair("LE", "little")}) {
      types[absl::StrCat(stem, suffix)] = {
          .kind = "basic", .encoding = encoding, .bits = bits, .endian = endian};
    }
  };
  for (const std::string bits : {"16", "32", "64"}) {
    basic(("HLAinteger" + bits).c_str(), bits.c_str(), "signed");
    basic(("HLAunsignedInteger" + bits).c_str(), bits.c_str(), "unsigned");
    if (bits != "16") basic(("HLAfloat" + bits).c_str(), bits.c_str(), "float");
  }
  basic("HLAoctetPair", "16", "unsigned");
  types["HLAoctet"] = {.kind = "basic", .encoding = "unsigned", .bits = "8", .endian = "big"};

  const auto simple = [&](const char* base, Names names) {
    for (const char* name : names) types[name] = {.kind = "simple", .base = base};
  };
  simple("HLAoctet", {"HLAASCIIchar", "HLAbyte"});
  simple("HLAoctetPairBE", {"HLAunicodeChar"});
  simple("HLAinteger32BE",
         {"HLAcount", "HLAseconds", "HLAmsec", "HLAnormalizedFederateHandle", "HLAindex"});
  simple("HLAinteger64BE", {"HLAinteger64Time"});
  simple("HLAfloat64BE", {"HLAfloat64Time"});

  const auto enumerated = [&](const char* name, Names names, int first = 0, int step = 1) {
    DataType& type = types[name] = {.kind = "enumerated", .base = "HLAinteger32BE"};
    for (const char* each : names) {
      type.parts.push_back(
          {.name = each, .values = absl::StrCat(std::exchange(first, first + step))});
    }
  };
  enumerated("HLAboolean", {"HLAfalse", "HLAtrue"});
  enumerated("HLAfederateState",
             {"ActiveFederate", "FederateSaveInProgress", "FederateRestoreInProgress"}, 1, 2);
  enumerated("HLAtimeState", {"TimeGranted", "TimeAdvancing"});
  enumerated("HLAownership", {"Unowned", "Owned"});
  enumerated("HLAresignAction",
             {"DivestOwnership", "DeleteObjectInstances", "CancelPendingAcquisitions",
              "DeleteObjectInstancesThenDivestOwnership",
              "CancelPendingAcquisitionsThenDeleteObjectInstancesThenDivestOwnership", "NoAction"},
             1);
  enumerated("HLAorderType", {"Receive", "TimeStamp"});
  enumerated("HLAswitch", {"Enabled", "Disabled"}, 1, -1);
  enumerated("HLAsynchPointStatus", {"NoActivity", "AttemptingToRegisterSynchPoint",
                                     "MovingToSynchPoint", "WaitingForRestOfFederation"});
  enumerated(
      "HLAnormalizedServiceGroup",
      {"FederationManagement", "DeclarationManagement", "ObjectManagement", "OwnershipManagement",
       "TimeManagement", "DataDistributionManagement", "SupportServices"});

  const auto array = [&](const char* element, Names names) {
    for (const char* name : names) {
      types[name] = {.kind = "array",
                     .encoding = "HLAvariableArray",
                     .base = element,
                     .cardinality = "Dynamic"};
    }
  };
  array("HLAASCIIchar", {"HLAASCIIstring"});
  array("HLAunicodeChar", {"HLAunicodeString", "HLAtransportationName", "HLAupdateRateName"});
  array("HLAbyte", {"HLAopaqueData", "HLAhandle", "HLAlogicalTime", "HLAtimeInterval"});
  array("HLAhandle", {"HLAhandleList"});
  array("HLAunicodeString", {"HLAargumentList", "HLAsynchPointList", "HLAmoduleDesignatorList"});
  array("HLAinteractionSubscription", {"HLAinteractionSubList"});
  array("HLAobjectClassBasedCount", {"HLAobjectClassBasedCounts"});
  array("HLAinteractionCount", {"HLAinteractionCounts"});
  array("HLAsynchPointFederate", {"HLAsynchPointFederateList"});
  types["HLAtoken"] = {
      .kind = "array", .encoding = "HLAfixedArray", .base = "HLAbyte", .cardinality = "0"};

  const auto record = [&](const char* name, std::vector<DataType::Part> fields) {
    types[name] = {.kind = "record", .encoding = "HLAfixedRecord", .parts = std::move(fields)};
  };
  record("HLAinteractionSubscription",
         {{"HLAinteractionClass", "HLAhandle"}, {"HLAactive", "HLAboolean"}});
  record("HLAobjectClassBasedCount", {{"HLAobjectClass", "HLAhandle"}, {"HLAcount", "HLAcount"}});
  record("HLAinteractionCount",
         {{"HLAinteractionClass", "HLAhandle"}, {"HLAinteractionCount", "HLAcount"}});
  record("HLAsynchPointFederate",
         {{"HLAfederate", "HLAhandle"}, {"HLAfederateSynchStatus", "HLAsynchPointStatus"}});
  return types;
}

}  // namespace lrd::model
