// Attributes and parameters by name, in the encodings of air_defence.xml.

#ifndef LRD_FEDERATES_COMBAT_HLA_MESSAGE_H_
#define LRD_FEDERATES_COMBAT_HLA_MESSAGE_H_

#include <RTI/RTI1516.h>
#include <RTI/encoding/BasicDataElements.h>

#include <chrono>
#include <functional>
#include <map>
#include <string_view>
#include <type_traits>

namespace combat::hla {

namespace rti = rti1516e;
using Bytes = rti::VariableLengthData;
using Object = rti::ObjectInstanceHandle;

template <typename T>
using Encoder = std::conditional_t<
    std::is_same_v<T, bool>, rti::HLAboolean,
    std::conditional_t<std::is_same_v<T, int>, rti::HLAinteger32BE, rti::HLAfloat64BE>>;

// Names are kept as views, so they must be literals.
struct Field {
  template <typename T>
  Field(std::string_view name, T value) : name(name), bytes(Encoder<T>(value).encode()) {}

  std::string_view name;
  Bytes bytes;
};
using Fields = std::initializer_list<Field>;

// A reflection, an interaction or, with no values, a removal.
struct Message {
  bool Has(std::string_view name) const { return values.contains(name); }
  template <typename T>
  T Get(std::string_view name) const {
    Encoder<T> encoder;
    encoder.decode(values.at(name));
    return encoder.get();
  }

  std::map<std::string_view, Bytes> values;
  std::chrono::seconds time{};
  Object object;
};

// A class's handles, looked up once, and its callback if it is subscribed to.
template <typename Handle, typename FieldHandle>
struct Class {
  std::map<FieldHandle, Bytes> Pack(Fields values) const {
    std::map<FieldHandle, Bytes> packed;
    for (const Field& field : values) packed.emplace(fields.at(field.name), field.bytes);
    return packed;
  }
  std::map<std::string_view, Bytes> Unpack(const std::map<FieldHandle, Bytes>& packed) const {
    std::map<std::string_view, Bytes> values;
    for (const auto& [name, field] : fields)
      if (const auto it = packed.find(field); it != packed.end()) values.emplace(name, it->second);
    return values;
  }

  Handle handle;
  std::map<std::string_view, FieldHandle> fields;
  std::function<void(const Message&)> callback;
};
using ObjectClass = Class<rti::ObjectClassHandle, rti::AttributeHandle>;
using InteractionClass = Class<rti::InteractionClassHandle, rti::ParameterHandle>;

}  // namespace combat::hla

#endif  // LRD_FEDERATES_COMBAT_HLA_MESSAGE_H_
