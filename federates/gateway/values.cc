#include "federates/gateway/values.h"

#include <utf8_validity.h>

#include "model/text.h"

namespace lrd::gateway {
namespace {

void Set(const Datum& datum, v1::Value& out) {
  switch (datum.kind()) {
    case Datum::Kind::kNothing:
      return;
    case Datum::Kind::kBool:
      return out.set_boolean(datum.As<bool>());
    case Datum::Kind::kInteger:
      return out.set_integer(datum.As<int64_t>());
    case Datum::Kind::kUnsigned:
      return out.set_unsigned_integer(datum.As<uint64_t>());
    case Datum::Kind::kReal:
      return out.set_number(datum.As<double>());
    case Datum::Kind::kText:
      return out.set_text(datum.As<std::string_view>());
    case Datum::Kind::kBytes:
      return out.set_data(datum.As<std::string_view>());
    case Datum::Kind::kEnumerator:
      out.mutable_enumerator()->set_number(datum.As<int64_t>());
      return out.mutable_enumerator()->set_name(model::AsUtf8(datum.As<std::string_view>()));
    case Datum::Kind::kList: {
      v1::Value::Parts& list = *out.mutable_list();
      for (const Datum& element : datum) Set(element, *list.add_values());
      return;
    }
    case Datum::Kind::kRecord: {
      v1::Value::Parts& record = *out.mutable_record();
      for (const auto& [name, field] : datum.fields()) {
        v1::Value& part = *record.add_values();
        part.set_name(model::AsUtf8(name));
        Set(field, part);
      }
    }
  }
}

void SetTyped(const Value& value, v1::Value& out) try {
  out.set_encoded(value.bytes);
  Set(value.As<Datum>(), out);
} catch (const Error&) {
  // Its type is one that LRD cannot lay out, so the client gets only the bytes.
  out.clear_kind();
}

void Set(const Value& value, v1::Value& out) {
  out.set_name(model::AsUtf8(value.name));
  if (value.encoding != nullptr) return SetTyped(value, out);
  switch (value.type) {
    case ValueType::kInteger:
      return out.set_integer(value.As<int64_t>());
    case ValueType::kUnsigned:
      return out.set_unsigned_integer(value.As<uint64_t>());
    case ValueType::kReal:
      return out.set_number(value.As<double>());
    case ValueType::kArray:
      out.mutable_array()->set_layout(value.layout);
      return out.mutable_array()->set_contents(value.bytes);
    case ValueType::kText:
      if (utf8_range::IsStructurallyValid(value.bytes)) return out.set_text(value.bytes);
      [[fallthrough]];
    default:
      return out.set_data(value.bytes);
  }
}

void Set(const Region& region, v1::Region& out) {
  for (const Region::Box& box : region.boxes()) {
    v1::Region::Box& ranges = *out.add_boxes();
    for (const auto& [dimension, lower, upper] : box) {
      v1::Region::Range& range = *ranges.add_ranges();
      range.set_dimension(model::AsUtf8(dimension));
      range.set_lower(lower);
      range.set_upper(upper);
    }
  }
}

void Set(const Message& message, v1::Answer::Message& out) {
  out.set_kind(static_cast<v1::Answer::Message::Kind>(message.kind));
  out.set_class_name(message.class_name);
  out.set_sender(message.sender);
  out.set_timestamped(message.timestamped);
  out.set_time_ns(message.time.count());
  out.set_microstep(message.microstep);
  if (message.age) out.set_age_ns(message.age->count());
  out.set_object(message.object);
  if (!message.object_name.empty()) out.set_object_name(model::AsUtf8(message.object_name));
  for (const Value& value : message.values()) Set(value, *out.add_values());
  if (const std::optional<Region> region = message.region()) Set(*region, *out.mutable_region());
}

// Protobuf has limited how deeply it is nested.
Datum ToDatum(const v1::Value& value) {
  if (value.has_list()) {
    List list;
    for (const v1::Value& element : value.list().values()) list.push_back(ToDatum(element));
    return list;
  }
  if (value.has_record()) {
    Record record;
    for (const v1::Value& field : value.record().values())
      record.emplace_back(field.name(), ToDatum(field));
    return record;
  }
  if (value.kind_case() == v1::Value::KIND_NOT_SET) {
    if (!value.has_encoded()) return {};
    throw Error(Error::Code::kInvalidArgument, "only a whole value may be given as `encoded`");
  }
  const Field plain = ToField(value);
  return Value{plain.name(), plain.type(), plain.bytes(), plain.layout()}.As<Datum>();
}

}  // namespace

Region ToRegion(const v1::Region& region) {
  Region all;
  for (const v1::Region::Box& ranges : region.boxes()) {
    Region::Box box;
    for (const v1::Region::Range& range : ranges.ranges()) {
      box.push_back(
          {range.dimension(), range.lower(), range.has_upper() ? range.upper() : range.lower()});
    }
    all |= Region(box);
  }
  return all;
}

Field ToField(const v1::Value& value) {
  const std::string& name = value.name();
  if (value.has_integer()) return {name, value.integer()};
  if (value.has_unsigned_integer()) return {name, value.unsigned_integer()};
  if (value.has_number()) return {name, value.number()};
  if (value.has_text()) return {name, value.text()};
  if (value.has_data()) return {name, Bytes(value.data())};
  if (value.has_array()) return {name, Array{value.array().layout(), value.array().contents()}};
  if (value.has_boolean()) return {name, value.boolean()};
  if (value.has_enumerator()) return {name, value.enumerator().number()};
  if (value.has_list() || value.has_record()) return {name, ToDatum(value)};
  if (value.has_encoded()) return {name, Encoded{value.encoded()}};
  throw Error(Error::Code::kInvalidArgument, "the value '" + name + "' has nothing in it");
}

v1::Answer ToAnswer(const Message& message) {
  v1::Answer answer;
  Set(message, *answer.mutable_message());
  return answer;
}

v1::Answer ToAnswer(const Departure& departure) {
  v1::Answer answer;
  v1::Answer::Departure& out = *answer.mutable_departure();
  out.set_kind(static_cast<v1::Answer::Departure::Kind>(departure.kind));
  out.set_name(departure.name);
  out.set_time_ns(departure.time.count());
  out.set_complete_before_ns(departure.complete_before.count());
  return answer;
}

v1::Answer ToAnswer(const Ownership& ownership) {
  v1::Answer answer;
  v1::Answer::Ownership& out = *answer.mutable_ownership();
  out.set_kind(static_cast<v1::Answer::Ownership::Kind>(ownership.kind));
  out.set_other(ownership.other);
  for (const std::string& name : ownership.attributes) out.add_attributes(model::AsUtf8(name));
  Set(ownership.object, *out.mutable_message());
  return answer;
}

v1::Answer SeatOf(const Federate& federate) {
  v1::Answer answer;
  v1::Answer::Seat& seat = *answer.mutable_seat();
  seat.set_name(federate.name());
  seat.set_index(federate.index());
  seat.set_count(federate.count());
  seat.set_incarnation(federate.incarnation());
  seat.set_seed(federate.seed());
  seat.set_until_ns(federate.until().count());
  seat.set_restored(federate.restored());
  for (const auto& [name, text] : federate.parameters()) (*seat.mutable_parameters())[name] = text;
  return answer;
}

}  // namespace lrd::gateway
