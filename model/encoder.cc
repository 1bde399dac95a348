#include <algorithm>
#include <bit>
#include <cmath>
#include <pugixml.hpp>

#include "absl/strings/ascii.h"
#include "model/codec.h"
#include "model/codec_walk.h"
#include "model/datum.h"
#include "model/text.h"
#include "utf8_validity.h"

namespace lrd::model {
namespace {

using Form = Encoding::Form;
using Kind = Datum::Kind;
using Meaning = Encoding::Meaning;

class Encoder : public CodecWalk {
 public:
  explicit Encoder(std::string* out) : out_(*out) {}

  bool Put(const Encoding& type, const Datum& value) {
    if (!Enter(type)) return false;
    if (type.form == Form::kPadding) {
      Align(type.size);
      return true;
    }
    Align(type.boundary);
    const bool done = type.IsInteger()             ? PutInteger(type, value)
                      : type.form == Form::kReal   ? PutReal(type, value)
                      : type.element != nullptr    ? PutArray(type, value)
                      : type.form == Form::kRecord ? PutRecord(type, value)
                                                   : PutVariant(type, value);
    return done && HasRoom(0);
  }

 private:
  static bool IsNothing(const Datum& value) { return value.kind() == Kind::kNothing; }

  bool Mismatch(const Encoding& type, std::string_view wanted, const Datum& value) {
    return Fail(type.name, " takes ", wanted, ", not ", Describe(value));
  }

  bool HasRoom(size_t more) {
    return (more <= Encoding::kMaxSize && out_.size() + more <= Encoding::kMaxSize) ||
           Fail("a value may have at most ", Encoding::kMaxSize, " bytes");
  }

  void Align(size_t boundary) { out_.append(PaddingAt(out_.size(), boundary), '\0'); }

  void Append(uint64_t bits, size_t size, bool little_endian = false) {
    if (!little_endian) bits = __builtin_bswap64(bits << (64 - 8 * size));
    out_.append(reinterpret_cast<const char*>(&bits), size);
  }

  bool PutReal(const Encoding& type, const Datum& value) {
    if (value.kind() > Kind::kReal) return Mismatch(type, "a number", value);
    const double real = IsNothing(value) ? 0 : value.As<double>();
    const auto narrow = static_cast<float>(real);
    if (type.size == 4 && std::isinf(narrow) && !std::isinf(real))
      return Fail(real, " is out of the range of ", type.name);
    Append(type.size == 4 ? std::bit_cast<uint32_t>(narrow) : std::bit_cast<uint64_t>(real),
           type.size, type.little_endian);
    return true;
  }

  // The number that `value` stands for, if the type can hold it.
  bool Resolve(const Encoding& type, const Datum& value, absl::int128& number) {
    number = 0;
    if (IsNothing(value)) return true;
    if (const auto whole = WholeNumber(value)) {
      number = *whole;
    } else if (value.kind() == Kind::kText && type.meaning >= Meaning::kBoolean) {
      const auto name = value.As<std::string_view>();
      const auto found = type.by_name.find(name);
      if (found == type.by_name.end())
        return Fail(type.name, " has no enumerator ", Suggest(name, NamesOf(type.enumerators)));
      number = found->second->number;
    } else if (value.kind() == Kind::kText && type.meaning >= Meaning::kAscii) {
      std::u16string units;
      if (!ToUnits(type, value.As<std::string_view>(), units)) return false;
      if (units.size() > 1) return Mismatch(type, "one character", value);
      number = static_cast<int>(units[0]);
    } else {
      return Mismatch(
          type, type.meaning == Meaning::kEnumerator ? "an enumerator" : "a whole number", value);
    }
    const absl::int128 span =
        type.meaning == Meaning::kBoolean ? 2 : absl::int128(1) << (8 * type.size);
    const absl::int128 least = type.form == Form::kSigned && span > 2 ? -span / 2 : 0;
    return (number >= least && number < least + span) ||
           Fail(number, " is out of the range of ", type.name, ", which is ", least, " to ",
                least + span - 1);
  }

  bool PutInteger(const Encoding& type, const Datum& value) {
    absl::int128 number;
    if (!Resolve(type, value, number)) return false;
    Append(absl::Int128Low64(number), type.size, type.little_endian);
    return true;
  }

  bool CheckText(const Encoding& character, std::string_view text) {
    if (character.meaning == Meaning::kAscii && !std::ranges::all_of(text, absl::ascii_isascii))
      return Fail("the text is not ASCII");
    return character.meaning != Meaning::kUtf16 || utf8_range::IsStructurallyValid(text) ||
           Fail("the text is not UTF-8");
  }

  bool ToUnits(const Encoding& character, std::string_view text, std::u16string& units) {
    if (!CheckText(character, text)) return false;
    for (const wchar_t point : pugi::as_wide(std::string(text))) {
      if (point > 0xffff) units += static_cast<char16_t>(0xd7c0 + (point >> 10));
      units += static_cast<char16_t>(point > 0xffff ? 0xdc00 + (point & 0x3ff) : point);
    }
    return true;
  }

  bool PutArray(const Encoding& type, const Datum& value) {
    const Encoding& element = *type.element;
    const bool is_list = value.kind() == Kind::kList;
    const bool is_wide = value.kind() == Kind::kText && element.meaning == Meaning::kUtf16;
    const bool is_narrow =
        element.IsInteger() && element.size == 1 &&
        (value.kind() == Kind::kBytes || (value.kind() == Kind::kText && type.IsString()));
    if (!is_list && !is_wide && !is_narrow && !IsNothing(value)) {
      return Mismatch(type,
                      !type.IsString()                     ? "a list"
                      : element.meaning == Meaning::kOctet ? "bytes"
                                                           : "a text",
                      value);
    }
    std::u16string units;
    if (is_wide && !ToUnits(element, value.As<std::string_view>(), units)) return false;
    if (is_narrow && value.kind() == Kind::kText &&
        !CheckText(element, value.As<std::string_view>()))
      return false;

    const size_t given = is_wide ? units.size() : IsNothing(value) ? 0 : value.size();
    const bool is_filled = IsNothing(value) ? type.form != Form::kTerminatedArray
                                            : !is_list && type.form == Form::kFixedArray;
    const size_t count = is_filled ? std::max(given, type.min_count) : given;
    if (!CheckCount(type, count) || !HasRoom(count)) return false;
    if (type.form == Form::kCountedArray) {
      Append(count, 4);
      Align(type.boundary);
    }

    const size_t start = out_.size();
    if (!is_list && (is_narrow || type.IsString())) {
      if (is_narrow) out_ += value.As<std::string_view>();
      for (const char16_t unit : units) Append(unit, 2, element.little_endian);
      out_.append((count - given) * element.size, '\0');
    } else {
      for (size_t index = 0; index < count; ++index) {
        if (!Put(element, is_list ? value[index] : nothing_)) return FailedAt(index);
      }
    }
    return type.form != Form::kTerminatedArray || Terminate(element, start);
  }

  bool Terminate(const Encoding& element, size_t start) {
    const std::string null(element.size, '\0');
    for (size_t at = start; at < out_.size(); at += element.boundary) {
      if (out_.compare(at, null.size(), null) == 0)
        return Fail("a null would end this array early");
    }
    Align(element.boundary);
    out_ += null;
    return true;
  }

  const Datum& FieldOf(const Datum& record, std::string_view name) const {
    const Datum* field = IsNothing(record) ? nullptr : record.Find(name);
    return field == nullptr ? nothing_ : *field;
  }

  template <typename Named>
  static std::vector<std::string> NamesOf(const std::vector<Named>& all) {
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const Named& each : all) names.push_back(each.name);
    return names;
  }

  static const Encoding::Part* FindPart(const Encoding& type, std::string_view name) {
    if (type.discriminant.type != nullptr && name == type.discriminant.name)
      return &type.discriminant;
    const auto part = std::ranges::find(type.parts, name, &Encoding::Part::name);
    return part == type.parts.end() ? nullptr : &*part;
  }

  bool CheckFields(const Encoding& type, const Datum& value) {
    if (IsNothing(value)) return true;
    if (value.kind() != Kind::kRecord) return Mismatch(type, "a record", value);
    for (const auto& [name, field] : value.fields()) {
      if (FindPart(type, name) == nullptr) {
        std::vector<std::string> names = NamesOf(type.parts);
        names.push_back(type.discriminant.name);
        std::erase(names, "");
        return Fail(type.name, " has no field ", Suggest(name, names));
      }
      if (value.Find(name) != &field) return Fail("the field '", name, "' is given twice");
    }
    return true;
  }

  bool PutPart(const Encoding::Part& part, const Datum& record) {
    return Put(*part.type, FieldOf(record, part.name)) || FailedIn(part.name);
  }

  bool PutRecord(const Encoding& type, const Datum& value) {
    return CheckFields(type, value) &&
           std::ranges::all_of(type.parts, [&](const Encoding::Part& field) {
             return PutPart(field, value) && CheckCounter(field, value);
           });
  }

  bool CheckCounter(const Encoding::Part& array, const Datum& record) {
    if (array.count == nullptr) return true;
    const Datum& counter = FieldOf(record, array.counter);
    const Datum& elements = FieldOf(record, array.name);
    const uint64_t wanted = array.count(IsNothing(counter) ? 0 : counter.As<uint32_t>());
    const size_t given = IsNothing(elements) ? array.type->min_count : elements.size();
    return given == wanted ||
           Fail("by its ", array.counter, " it has ", wanted, " of ", array.name, ", not ", given);
  }

  // With no discriminant, it takes the first that chooses the alternative that is given.
  bool Discriminate(const Encoding& type, const Datum& value, absl::int128& number) {
    const Encoding::Part& discriminant = type.discriminant;
    const Datum& given = FieldOf(value, discriminant.name);
    if (!Resolve(*discriminant.type, given, number)) return FailedIn(discriminant.name);
    if (IsNothing(value)) return true;
    bool is_settled = !IsNothing(given);
    for (const auto& [name, field] : value.fields()) {
      if (name == discriminant.name) continue;
      if (!std::exchange(is_settled, true)) number = FindPart(type, name)->chosen_by.value_or(0);
      const Encoding::Part* chosen = type.Choose(static_cast<int64_t>(number));
      if (chosen == nullptr || chosen->name != name) {
        return Fail("this ", discriminant.name, " chooses ",
                    chosen == nullptr ? "no alternative" : chosen->name, ", not ", name);
      }
    }
    return true;
  }

  bool PutVariant(const Encoding& type, const Datum& value) {
    absl::int128 number;
    if (!CheckFields(type, value) || !Discriminate(type, value, number)) return false;
    if (!Put(*type.discriminant.type, static_cast<int64_t>(number))) return false;
    const Encoding::Part* chosen = type.Choose(static_cast<int64_t>(number));
    if (type.form == Form::kVariant) {
      if (chosen == nullptr) return true;
      Align(type.alternative_boundary);
      return PutPart(*chosen, value);
    }
    if (type.form == Form::kExtendableVariant) Align(4);
    const size_t length_at = out_.size();
    Append(0, 4);
    Align(type.alternative_boundary);
    const size_t start = out_.size();
    if (chosen != nullptr && !PutPart(*chosen, value)) return false;
    const uint32_t length = __builtin_bswap32(out_.size() - start);
    out_.replace(length_at, 4, reinterpret_cast<const char*>(&length), 4);
    return true;
  }

  std::string& out_;
  const Datum nothing_;
};

}  // namespace

absl::Status Encode(const Encoding& type, std::string_view name, const Datum& value,
                    std::string& out) {
  out.clear();
  Encoder encoder(&out);
  return encoder.Put(type, value) ? absl::OkStatus() : encoder.Fault(name);
}

}  // namespace lrd::model
