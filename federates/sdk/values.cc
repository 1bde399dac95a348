// Reading values, messages and parameters.

#include <cmath>

#include "absl/numeric/int128.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "federates/sdk/core/records.h"
#include "federates/sdk/errors.h"
#include "federates/sdk/field_datum.h"
#include "federates/sdk/schema.h"
#include "lrd/message.h"
#include "lrd/parameter.h"
#include "model/codec.h"
#include "model/datum.h"
#include "model/text.h"

namespace lrd {
namespace {

template <typename T>
T Number(const Value& value) {
  return net::ByteReader(value.bytes).Fixed<T>();
}

std::optional<absl::int128> WholeNumber(const Value& value) {
  if (value.type == ValueType::kInteger) return Number<int64_t>(value);
  if (value.type == ValueType::kUnsigned) return Number<uint64_t>(value);
  if (value.type != ValueType::kReal && value.encoding == nullptr) return std::nullopt;
  return model::WholeNumber(value.As<Datum>());
}

[[gnu::always_inline]] inline bool FindValue(std::string_view encoded, std::string_view name,
                                             Value& value) {
  for (net::ByteReader in(encoded); core::ReadField(in, value);) {
    if (value.name == name && value.type != ValueType::kRegion) return true;
  }
  return false;
}

// Gives the value its data type. Returns false if the class does not have it.
bool Interpret(const ClassSchema& schema, Value& value) {
  const ClassSchema::Member* member = schema.FindMember(value.name);
  if (member == nullptr) return false;
  value.encoding = value.type == ValueType::kBytes ? member->encoding : nullptr;
  return true;
}

[[gnu::noinline]] std::optional<Value> FindMember(const Message& message, std::string_view name) {
  if (Value value; FindValue(message.encoded, name, value) && Interpret(*message.schema, value))
    return value;
  sdk::Check(message.schema->CheckMember(name));
  return std::nullopt;
}

}  // namespace

Datum Value::AsDatum() const {
  return sdk::Check(encoding == nullptr ? sdk::ToDatum(*this)
                                        : model::Decode(*encoding, name, bytes));
}

std::string_view Value::AsOctets() const {
  return sdk::Check(model::DecodeOctets(*encoding, name, bytes));
}

double Value::AsReal() const {
  if (type == ValueType::kReal) return Number<double>(*this);
  if (encoding != nullptr && encoding->form == Encoding::Form::kReal) return AsDatum().As<double>();
  const auto number = WholeNumber(*this);
  if (!number) Refuse("a number");
  return static_cast<double>(*number);
}

int64_t Value::AsInteger(int64_t max) const {
  const auto number = WholeNumber(*this);
  if (!number || *number > max || *number < -max - 1) Refuse("an integer of that size");
  return static_cast<int64_t>(*number);
}

uint64_t Value::AsUnsigned(uint64_t max) const {
  const auto number = WholeNumber(*this);
  if (!number || *number > max || *number < 0) Refuse("an unsigned integer of that size");
  return static_cast<uint64_t>(*number);
}

void Value::Refuse(const char* wanted) const {
  const std::string actual = encoding != nullptr         ? model::Describe(AsDatum())
                             : type == ValueType::kArray ? absl::StrCat("an array of ", layout)
                             : !IsNumber(type)           ? absl::StrCat(bytes.size(), " bytes")
                             : type == ValueType::kReal
                                 ? absl::StrCat("the number ", Number<double>(*this))
                                 : absl::StrCat("the number ", *WholeNumber(*this));
  throw Error(Error::Code::kInvalidArgument, absl::StrCat("the value '", name, "' is ", actual,
                                                          ", and cannot be read as ", wanted));
}

std::optional<Value> Message::Find(std::string_view name) const {
  if (schema != nullptr) return FindMember(*this, name);
  if (Value value; FindValue(encoded, name, value)) return value;
  return std::nullopt;
}

Value Message::At(std::string_view name) const {
  if (schema != nullptr) [[unlikely]] {
    if (const std::optional<Value> value = FindMember(*this, name)) return *value;
  } else if (Value value; FindValue(encoded, name, value)) {
    return {value.name, value.type, value.bytes, value.layout};
  }
  std::vector<std::string> names;
  for (const Value& value : values()) names.emplace_back(value.name);
  throw Error(Error::Code::kNotFound,
              absl::StrCat("this '", class_name, "' message from ", sender, " has no value '", name,
                           "'; it has ", names.empty() ? "none" : model::ListNames(names)));
}

std::vector<Value> Message::values() const {
  std::vector<Value> all;
  net::ByteReader in(encoded);
  for (Value value; core::ReadField(in, value);) {
    if (value.type != ValueType::kRegion && (schema == nullptr || Interpret(*schema, value)))
      all.push_back(value);
  }
  return all;
}

std::shared_ptr<const void> Message::HoldSchema() const {
  return schema == nullptr ? nullptr : schema->owner.lock();
}

bool ParameterText::AsBool() const {
  bool value = false;
  if (!absl::SimpleAtob(text, &value)) Refuse("true or false");
  return value;
}

double ParameterText::AsReal() const {
  double value = 0;
  if (!absl::SimpleAtod(text, &value) || std::isnan(value)) Refuse("a number");
  return value;
}

int64_t ParameterText::AsInteger(int64_t max) const {
  int64_t value = 0;
  if (!absl::SimpleAtoi(text, &value) || value > max || value < -max - 1) {
    Refuse(absl::StrCat("a whole number from ", -max - 1, " to ", max));
  }
  return value;
}

uint64_t ParameterText::AsUnsigned(uint64_t max) const {
  uint64_t value = 0;
  if (!absl::SimpleAtoi(text, &value) || value > max) {
    Refuse(absl::StrCat("a whole number from 0 to ", max));
  }
  return value;
}

Time ParameterText::AsTime() const {
  const absl::StatusOr<Duration> time = model::ParseTime(text);
  if (!time.ok()) Refuse("a time with a unit, such as 20ms");
  return *time;
}

void ParameterText::Refuse(const std::string& wanted) const {
  throw Error(Error::Code::kInvalidArgument,
              absl::StrCat("the parameter '", name, "' is '", text, "', but must be ", wanted));
}

}  // namespace lrd
