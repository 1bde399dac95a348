#include "federates/gateway/values.h"

#include <utf8_validity.h>

#include "model/text.h"

namespace lrd::gateway {
namespace {

void Set(const Value& value, v1::Value& out) {
  out.set_name(model::AsUtf8(value.name));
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
    case ValueType::kBytes:
      return out.set_data(value.bytes);
  }
}

}  // namespace

Field ToField(const v1::Value& value) {
  const std::string& name = value.name();
  if (value.has_integer()) return {name, value.integer()};
  if (value.has_unsigned_integer()) return {name, value.unsigned_integer()};
  if (value.has_number()) return {name, value.number()};
  if (value.has_text()) return {name, value.text()};
  if (value.has_data()) return {name, Bytes(value.data())};
  if (value.has_array()) return {name, Array{value.array().layout(), value.array().contents()}};
  throw Error(Error::Code::kInvalidArgument, "the value '" + name + "' has nothing in it");
}

std::vector<Field> ToFields(const google::protobuf::RepeatedPtrField<v1::Value>& values) {
  std::vector<Field> fields;
  fields.reserve(values.size());
  for (const v1::Value& value : values) fields.push_back(ToField(value));
  return fields;
}

v1::Answer ToAnswer(const Message& message) {
  v1::Answer answer;
  v1::Answer::Message& out = *answer.mutable_message();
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

v1::Answer SeatOf(const Federate& federate) {
  v1::Answer answer;
  v1::Answer::Seat& seat = *answer.mutable_seat();
  seat.set_name(federate.name());
  seat.set_index(federate.index());
  seat.set_count(federate.count());
  seat.set_incarnation(federate.incarnation());
  seat.set_seed(federate.seed());
  seat.set_until_ns(federate.until().count());
  for (const auto& [name, text] : federate.parameters()) (*seat.mutable_parameters())[name] = text;
  return answer;
}

}  // namespace lrd::gateway
