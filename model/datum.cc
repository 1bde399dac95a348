#include "model/datum.h"

#include <algorithm>
#include <cmath>

#include "absl/functional/overload.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/text.h"

namespace lrd {
namespace {

[[noreturn]] void Refuse(const Datum& datum, std::string_view wanted) {
  throw Error(Error::Code::kInvalidArgument,
              absl::StrCat(model::Describe(datum), " cannot be read as ", wanted));
}

template <typename T, typename Variant>
const T& Held(const Datum& datum, const Variant& value, std::string_view wanted) {
  const T* held = std::get_if<T>(&value);
  if (held == nullptr) Refuse(datum, wanted);
  return *held;
}

}  // namespace

struct internal::DatumAccess {
  static const auto& Value(const Datum& datum) { return datum.value_; }
};

std::optional<absl::int128> model::WholeNumber(const Datum& datum) {
  return std::visit(
      []<typename T>(const T& held) -> std::optional<absl::int128> {
        if constexpr (std::is_integral_v<T>) {
          return absl::int128(held);
        } else if constexpr (std::is_same_v<T, Enumerator>) {
          return held.number;
        } else if constexpr (std::is_same_v<T, double>) {
          if (std::abs(held) < 1e30 && std::trunc(held) == held) return absl::int128(held);
        }
        return std::nullopt;
      },
      internal::DatumAccess::Value(datum));
}

std::string model::Describe(const Datum& datum) {
  constexpr size_t kLongest = 60;
  switch (datum.kind()) {
    case Datum::Kind::kRecord:
      return "a record";
    case Datum::Kind::kList:
      return absl::StrCat("a list of ", datum.size());
    case Datum::Kind::kBytes:
      return absl::StrCat(datum.size(), " bytes");
    case Datum::Kind::kText:
      if (datum.size() > kLongest) return absl::StrCat("a text of ", datum.size(), " bytes");
      [[fallthrough]];
    default:
      return datum.ToString();
  }
}

Datum::Datum() = default;
Datum::Datum(const char* text) : value_(std::string(text)) {}
Datum::Datum(std::string_view text) : value_(std::string(text)) {}
Datum::Datum(std::string text) : value_(std::move(text)) {}
Datum::Datum(Bytes bytes) : value_(Octets{std::string(bytes.contents)}) {}
Datum::Datum(Enumerator enumerator) : value_(std::move(enumerator)) {}
Datum::Datum(List list) : value_(std::move(list)) {}
Datum::Datum(Record record) : value_(std::move(record)) {}

double Datum::AsReal() const {
  if (const auto* real = std::get_if<double>(&value_)) return *real;
  const auto whole = model::WholeNumber(*this);
  if (!whole) Refuse(*this, "a number");
  return static_cast<double>(*whole);
}

int64_t Datum::AsInteger(int64_t max) const {
  const auto whole = model::WholeNumber(*this);
  if (!whole || *whole > max || *whole < -max - 1) Refuse(*this, "an integer of that size");
  return static_cast<int64_t>(*whole);
}

uint64_t Datum::AsUnsigned(uint64_t max) const {
  const auto whole = model::WholeNumber(*this);
  if (!whole || *whole > max || *whole < 0) Refuse(*this, "an unsigned integer of that size");
  return static_cast<uint64_t>(*whole);
}

std::string_view Datum::AsText() const {
  if (const auto* octets = std::get_if<Octets>(&value_)) return octets->contents;
  if (const auto* enumerator = std::get_if<Enumerator>(&value_)) return enumerator->name;
  return Held<std::string>(*this, value_, "a text");
}

const Enumerator& Datum::AsEnumerator() const {
  return Held<Enumerator>(*this, value_, "an enumerator");
}
const List& Datum::elements() const { return Held<List>(*this, value_, "a list"); }
const Record& Datum::fields() const { return Held<Record>(*this, value_, "a record"); }

size_t Datum::size() const {
  if (kind() == Kind::kRecord) return fields().size();
  return model::IsString(*this) ? AsText().size() : elements().size();
}

const Datum* Datum::Find(std::string_view field) const {
  const auto found = std::ranges::find(fields(), field, &Record::value_type::first);
  return found == fields().end() ? nullptr : &found->second;
}

const Datum& Datum::operator[](std::string_view field) const {
  if (const Datum* found = Find(field)) return *found;
  std::vector<std::string> names;
  for (const auto& [name, value] : fields()) names.push_back(name);
  throw Error(Error::Code::kNotFound,
              absl::StrCat("this record has no field ", model::Suggest(field, names)));
}

const Datum& Datum::operator[](size_t index) const {
  if (index < elements().size()) return elements()[index];
  throw Error(Error::Code::kNotFound,
              absl::StrCat(model::Describe(*this), " has no element ", index));
}

std::string Datum::ToString() const {
  const auto element = [](std::string* out, const Datum& each) { *out += each.ToString(); };
  return std::visit(
      absl::Overload{
          [](std::monostate) -> std::string { return "nothing"; },
          [](bool flag) -> std::string { return flag ? "true" : "false"; },
          [](auto number) { return absl::StrCat(number); },
          [](const std::string& text) { return absl::StrCat("\"", model::AsUtf8(text), "\""); },
          [](const Octets& octets) {
            return absl::StrCat("<", absl::BytesToHexString(octets.contents), ">");
          },
          [](const Enumerator& each) {
            return each.name.empty() ? absl::StrCat(each.number) : each.name;
          },
          [&](const List& list) {
            return absl::StrCat("[", absl::StrJoin(list, ", ", element), "]");
          },
          [&](const Record& record) {
            const auto field = absl::PairFormatter(absl::AlphaNumFormatter(), ": ", element);
            return absl::StrCat("{", absl::StrJoin(record, ", ", field), "}");
          }},
      value_);
}

bool Datum::Equals(const Datum& other) const {
  if (kind() > other.kind()) return other.Equals(*this);
  if (const auto whole = model::WholeNumber(*this)) return whole == model::WholeNumber(other);
  if (kind() == Kind::kText && other.kind() == Kind::kEnumerator) return AsText() == other.AsText();
  if (kind() != other.kind()) return false;
  if (kind() == Kind::kNothing) return true;
  if (kind() == Kind::kReal) return AsReal() == other.AsReal();
  if (kind() == Kind::kList) return elements() == other.elements();
  if (kind() == Kind::kRecord) return std::ranges::is_permutation(fields(), other.fields());
  return AsText() == other.AsText();
}

}  // namespace lrd
