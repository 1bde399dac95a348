#include "federates/sdk/field_datum.h"

#include <span>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "federates/sdk/core/records.h"
#include "model/encoding.h"
#include "net/status.h"

namespace lrd::sdk {
namespace {

using Reader = Datum (*)(net::ByteReader&);

template <typename Stored, typename Meant = Stored>
Datum Read(net::ByteReader& in) {
  return static_cast<Meant>(in.Fixed<Stored>());
}

constexpr std::pair<std::string_view, Reader> kReaders[] = {
    {"b1", Read<uint8_t, bool>}, {"i1", Read<int8_t>},   {"i2", Read<int16_t>},
    {"i4", Read<int32_t>},       {"i8", Read<int64_t>},  {"u1", Read<uint8_t>},
    {"u2", Read<uint16_t>},      {"u4", Read<uint32_t>}, {"u8", Read<uint64_t>},
    {"f4", Read<float>},         {"f8", Read<double>}};

// With no `read`, the last dimension is read as bytes.
Datum Nest(std::span<const size_t> shape, Reader read, net::ByteReader& in) {
  if (shape.empty()) return read(in);
  if (shape.size() == 1 && read == nullptr) return Bytes(in.Bytes(shape[0]));
  List list(shape[0]);
  for (Datum& element : list) element = Nest(shape.subspan(1), read, in);
  return list;
}

absl::StatusOr<Datum> FromArray(const Value& value, const Encoding* meant_for) {
  LRD_RETURN_IF_ERROR(core::CheckArray(Field(value.name, Array{value.layout, value.bytes})));
  const std::vector<std::string_view> words = absl::StrSplit(value.layout, ' ');
  const auto* reader =
      std::ranges::find(kReaders, words[0], [](const auto& each) { return each.first; });
  if (reader == std::end(kReaders)) {
    return absl::InvalidArgumentError(
        absl::StrCat(value.name, ": an array of ", words[0], " has no HLA encoding"));
  }
  std::vector<size_t> shape;
  for (const std::string_view word : std::span(words).subspan(1)) {
    if (size_t length = 0; absl::SimpleAtoi(word, &length)) shape.push_back(length);
  }
  if (shape.empty()) shape.push_back(value.bytes.size() / (words[0][1] - '0'));

  for (size_t axis = 1; axis < shape.size() && meant_for != nullptr; ++axis)
    meant_for = meant_for->element;
  const bool as_bytes = words[0] == "u1" && meant_for != nullptr && meant_for->IsString() &&
                        meant_for->element->size == 1;
  size_t parts = 1;
  for (const size_t length : std::span(shape).first(shape.size() - (as_bytes ? 1 : 0))) {
    parts *= length;
    if (parts > Encoding::kMaxParts) {
      return absl::InvalidArgumentError(
          absl::StrCat(value.name, ": a value may have at most ", Encoding::kMaxParts, " parts"));
    }
  }
  net::ByteReader in(value.bytes);
  return Nest(shape, as_bytes ? nullptr : reader->second, in);
}

}  // namespace

absl::StatusOr<Datum> ToDatum(const Value& value, const Encoding* meant_for) {
  net::ByteReader in(value.bytes);
  switch (value.type) {
    case ValueType::kInteger:
      return Read<int64_t>(in);
    case ValueType::kUnsigned:
      return Read<uint64_t>(in);
    case ValueType::kReal:
      return Read<double>(in);
    case ValueType::kText:
      return Datum(value.bytes);
    case ValueType::kArray:
      return FromArray(value, meant_for);
    default:
      return Datum(Bytes(value.bytes));
  }
}

}  // namespace lrd::sdk
