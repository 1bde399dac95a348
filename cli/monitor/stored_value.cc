#include "cli/monitor/stored_value.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/monitor/place.h"

namespace lrd::monitor {
namespace {

constexpr size_t kLongestText = 160;

// Octets are often text with zeros after it, as an entity's marking is.
std::string TextOfOctets(std::string_view octets) {
  const std::string_view text = octets.substr(0, octets.find_last_not_of('\0') + 1);
  if (std::ranges::all_of(text, absl::ascii_isprint)) return std::string(text);
  return absl::StrCat("<", absl::BytesToHexString(octets.substr(0, kLongestText)), ">");
}

void Append(const Datum& datum, std::string& out) {
  const char* separator = "";
  switch (datum.kind()) {
    case Datum::Kind::kReal:
      // Enough for a geocentric position, to the metre.
      return static_cast<void>(absl::StrAppendFormat(&out, "%.7g", datum.As<double>()));
    case Datum::Kind::kText:
      return absl::StrAppend(&out, datum.As<std::string_view>());
    case Datum::Kind::kBytes:
      return absl::StrAppend(&out, TextOfOctets(datum.As<std::string_view>()));
    case Datum::Kind::kList:
      out += '[';
      for (const Datum& element : datum) {
        if (out.size() > kLongestText) break;
        out += std::exchange(separator, ", ");
        Append(element, out);
      }
      return out.push_back(']');
    case Datum::Kind::kRecord:
      out += '{';
      for (const auto& [name, field] : datum.fields()) {
        if (out.size() > kLongestText) break;
        absl::StrAppend(&out, std::exchange(separator, ", "), name, ": ");
        Append(field, out);
      }
      return out.push_back('}');
    default:
      out += datum.ToString();
  }
}

void AddRows(const std::string& path, const Datum& datum, StoredValue::Rows& rows) {
  if (datum.kind() != Datum::Kind::kRecord) return rows.push_back({path, TextOf(datum)});
  for (const auto& [name, field] : datum.fields())
    AddRows(absl::StrCat(path, ".", name), field, rows);
}

}  // namespace

std::string TextOf(const Datum& datum) {
  std::string text;
  Append(datum, text);
  if (text.size() <= kLongestText) return text;
  size_t end = kLongestText;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // Not within a character.
  return text.substr(0, end) + "\u2026";
}

void StoredValue::Set(const Value& value) {
  has_value_ = true;
  type_ = value.type;
  encoding_ = value.encoding;
  size_ = value.bytes.size();
  contents_.assign(value.layout.substr(0, kMaxSize));
  layout_size_ = contents_.size();
  if (size_ <= kMaxSize) contents_.append(value.bytes);
}

std::optional<Datum> StoredValue::Decode() const {
  if (!has_value_ || size_ > kMaxSize) return std::nullopt;
  const std::string_view contents = contents_;
  return DatumOf({.type = type_,
                  .bytes = contents.substr(layout_size_),
                  .layout = contents.substr(0, layout_size_),
                  .encoding = encoding_});
}

std::optional<double> StoredValue::Number() const {
  if (!IsNumber(type_) && (encoding_ == nullptr || size_ > sizeof(double))) return std::nullopt;
  const std::optional<Datum> datum = Decode();
  if (!datum || datum->kind() < Datum::Kind::kInteger || datum->kind() > Datum::Kind::kReal)
    return std::nullopt;
  return datum->As<double>();
}

std::string StoredValue::Text() const {
  if (!has_value_) return "";
  if (const std::optional<Datum> datum = Decode()) return TextOf(*datum);
  return absl::StrCat("(", size_, " bytes", layout_size_ == 0 ? "" : " of ",
                      contents_.substr(0, layout_size_), ")");
}

void StoredValue::Flatten(const std::string& name, Rows& rows) const {
  if (const std::optional<Datum> datum = Decode()) {
    AddRows(name, *datum, rows);
  } else if (has_value_) {
    rows.emplace_back(name, Text());
  }
}

}  // namespace lrd::monitor
