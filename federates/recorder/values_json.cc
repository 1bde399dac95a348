#include "federates/recorder/values_json.h"

#include <cmath>

#include "absl/strings/escaping.h"
#include "model/text.h"

namespace lrd::recorder {
namespace {

using Json = nlohmann::ordered_json;

Json RealToJson(double number) {
  if (std::isfinite(number)) return number;
  return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
}

Json ToJson(const Datum& datum) {
  switch (datum.kind()) {
    case Datum::Kind::kNothing:
      return nullptr;
    case Datum::Kind::kBool:
      return datum.As<bool>();
    case Datum::Kind::kInteger:
      return datum.As<int64_t>();
    case Datum::Kind::kUnsigned:
      return datum.As<uint64_t>();
    case Datum::Kind::kReal:
      return RealToJson(datum.As<double>());
    case Datum::Kind::kText:
      return model::AsUtf8(datum.As<std::string_view>());
    case Datum::Kind::kBytes:
      return absl::BytesToHexString(datum.As<std::string_view>());
    case Datum::Kind::kEnumerator: {
      const auto enumerator = datum.As<Enumerator>();
      return enumerator.name.empty() ? Json(enumerator.number) : Json(enumerator.name);
    }
    case Datum::Kind::kList: {
      Json list = Json::array();
      for (const Datum& element : datum) list.push_back(ToJson(element));
      return list;
    }
    case Datum::Kind::kRecord:
      break;
  }
  Json record = Json::object();
  for (const auto& [name, field] : datum.fields()) record[name] = ToJson(field);
  return record;
}

}  // namespace

Json ValuesToJson(const Message& message) {
  Json values = Json::object();
  for (const Value& value : message.values()) {
    Json& place = values[model::AsUtf8(value.name)];
    try {
      place = ToJson(value.As<Datum>());
    } catch (const Error&) {
      place = absl::BytesToHexString(value.bytes);
    }
  }
  return values;
}

Json RegionToJson(const Region& region) {
  Json boxes = Json::array();
  for (const Region::Box& box : region.boxes()) {
    Json& ranges = boxes.emplace_back(Json::object());
    for (const Region::Range& range : box)
      ranges[model::AsUtf8(range.dimension)] =
          Json::array({RealToJson(range.lower), RealToJson(range.upper)});
  }
  return boxes;
}

}  // namespace lrd::recorder
