#include <algorithm>
#include <bit>
#include <cstring>
#include <pugixml.hpp>

#include "absl/strings/ascii.h"
#include "model/codec.h"
#include "model/codec_walk.h"

namespace lrd::model {
namespace {

using Form = Encoding::Form;
using Meaning = Encoding::Meaning;

uint64_t BitsOf(std::string_view bytes, bool little_endian) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return little_endian ? bits : __builtin_bswap64(bits) >> (64 - 8 * bytes.size());
}

// Always UTF-8: an octet beyond ASCII is taken for Latin-1, and a lone surrogate is replaced.
std::string TextOf(const Encoding& character, std::string_view bytes) {
  if (character.size == 1 && std::ranges::all_of(bytes, absl::ascii_isascii))
    return std::string(bytes);
  const auto is_surrogate = [](wchar_t unit) { return unit >> 11 == 0xd800 >> 11; };
  std::wstring points;
  for (size_t at = 0; at < bytes.size(); at += character.size) {
    const auto unit =
        static_cast<wchar_t>(BitsOf(bytes.substr(at, character.size), character.little_endian));
    if (unit >> 10 == 0xdc00 >> 10 && !points.empty() && points.back() >> 10 == 0xd800 >> 10) {
      points.back() = ((points.back() - 0xd7c0) << 10) + (unit & 0x3ff);
    } else {
      points += unit;
    }
  }
  std::ranges::replace_if(points, is_surrogate, L'\ufffd');
  return pugi::as_utf8(points);
}

class Decoder : public CodecWalk {
 public:
  explicit Decoder(std::string_view bytes) : bytes_(bytes) {}

  bool Get(const Encoding& type, Datum& value) {
    if (!Enter(type)) return false;
    if (type.form == Form::kPadding) return Align(type.size);
    if (!Align(type.boundary)) return false;
    return type.IsInteger() || type.form == Form::kReal ? GetNumber(type, value)
           : type.IsString()                            ? GetString(type, value)
           : type.element != nullptr                    ? GetList(type, value)
           : type.form == Form::kRecord                 ? GetRecord(type, value)
                                                        : GetVariant(type, value);
  }

  // The elements of an array of characters or octets.
  bool GetContents(const Encoding& type, std::string_view& contents) {
    const size_t width = type.element->size;
    size_t count = 0;
    if (!GetCount(type, count)) return false;
    if (type.form == Form::kLengthlessArray) count = left() / width;
    if (!CheckCount(type, count) || !Take(count * width, contents)) return false;
    // A text that is shorter than its fixed array is filled up with nulls.
    if (type.form == Form::kFixedArray && type.element->meaning != Meaning::kOctet) {
      const size_t used = contents.find_last_not_of('\0') + 1;
      contents = contents.substr(0, used + PaddingAt(used, width));
    }
    return type.form != Form::kTerminatedArray || Skip(width);
  }

  bool CheckEnd() { return left() == 0 || Fail(left(), " bytes are left over after ", at_); }

 private:
  size_t left() const { return bytes_.size() - at_; }

  bool Take(size_t size, std::string_view& taken) {
    if (size > left())
      return Fail("the bytes end after ", bytes_.size(), ", which is ", size - left(), " too soon");
    taken = bytes_.substr(std::exchange(at_, at_ + size), size);
    return true;
  }
  bool Skip(size_t size) {
    std::string_view skipped;
    return Take(size, skipped);
  }
  bool Align(size_t boundary) { return Skip(PaddingAt(at_, boundary)); }
  bool GetLength(size_t& length) {
    std::string_view bytes;
    if (!Take(4, bytes)) return false;
    length = BitsOf(bytes, /*little_endian=*/false);
    return true;
  }

  bool GetNumber(const Encoding& type, Datum& value) {
    std::string_view bytes;
    if (!Take(type.size, bytes)) return false;
    const uint64_t bits = BitsOf(bytes, type.little_endian);
    const size_t unused = type.form == Form::kSigned ? 64 - 8 * type.size : 0;
    const int64_t number = static_cast<int64_t>(bits << unused) >> unused;
    if (type.form == Form::kReal) {
      value = type.size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                             : std::bit_cast<double>(bits);
    } else if (type.meaning == Meaning::kBoolean) {
      if (bits > 1) return Fail(number, " is neither false nor true");
      value = bits == 1;
    } else if (type.meaning == Meaning::kEnumerator) {
      const auto listed = type.by_number.find(number);
      value = listed == type.by_number.end() ? Enumerator{number} : *listed->second;
    } else if (type.meaning >= Meaning::kAscii) {
      value = bits == 0 ? "" : TextOf(type, bytes);
    } else {
      value = type.form == Form::kSigned ? Datum(number) : Datum(bits);
    }
    return true;
  }

  // For a lengthless array, only the least that it may be.
  bool GetCount(const Encoding& type, size_t& count) {
    if (type.form == Form::kCountedArray) return GetLength(count);
    count = type.min_count;
    if (type.form != Form::kTerminatedArray) return true;
    const std::string null(type.element->size, '\0');
    for (count = 0; count * type.boundary < left(); ++count) {
      if (bytes_.substr(at_ + count * type.boundary).starts_with(null)) return true;
    }
    return Fail("no null ends this ", type.name);
  }

  bool GetString(const Encoding& type, Datum& value) {
    std::string_view contents;
    if (!GetContents(type, contents)) return false;
    value = type.element->meaning == Meaning::kOctet ? Datum(Bytes(contents))
                                                     : Datum(TextOf(*type.element, contents));
    return true;
  }

  bool GetList(const Encoding& type, Datum& value) {
    size_t count = 0;
    if (!GetCount(type, count) || !CheckCount(type, count)) return false;
    List list;
    while (list.size() < count || (type.form == Form::kLengthlessArray && left() > 0)) {
      const size_t start = at_;
      if (!Get(*type.element, list.emplace_back())) return FailedAt(list.size() - 1);
      if (at_ == start && list.size() > count) return CheckEnd();
    }
    if (list.size() > type.max_count) return CheckCount(type, list.size());
    // Some implementations do not pad the count of an empty array, which shows only at the end.
    if (type.form == Form::kCountedArray && count == 0 && left() > 0 && !Align(type.boundary))
      return false;
    value = std::move(list);
    return type.form != Form::kTerminatedArray ||
           (Align(type.boundary) && Skip(type.element->size));
  }

  bool GetPart(const Encoding::Part& part, Record& record) {
    Datum value;
    if (!Get(*part.type, value)) return FailedIn(part.name);
    if (part.type->form != Form::kPadding) record.emplace_back(part.name, std::move(value));
    return true;
  }

  bool GetRecord(const Encoding& type, Datum& value) {
    Record record;
    record.reserve(type.parts.size());
    for (const Encoding::Part& field : type.parts) {
      if (!(field.count == nullptr ? GetPart(field, record) : GetCounted(field, record)))
        return false;
    }
    value = std::move(record);
    return true;
  }

  bool GetCounted(const Encoding::Part& array, Record& record) {
    const Datum& counter =
        std::ranges::find(record, array.counter, &Record::value_type::first)->second;
    const uint64_t count = array.count(counter.As<uint32_t>());
    return CheckCount(*array.type, count) && Align(array.type->boundary) &&
           GetWithin(count * array.type->boundary, array, record);
  }

  // A part that fills exactly so many bytes.
  bool GetWithin(size_t length, const Encoding::Part& part, Record& record) {
    if (length > left()) return Skip(length);
    const std::string_view whole = std::exchange(bytes_, bytes_.substr(0, at_ + length));
    if (!GetPart(part, record)) return false;
    if (!CheckEnd()) return FailedIn(part.name);
    bytes_ = whole;
    return true;
  }

  bool GetVariant(const Encoding& type, Datum& value) {
    Record record;
    if (!GetPart(type.discriminant, record)) return false;
    const Encoding::Part* chosen = type.Choose(record[0].second.As<int64_t>());
    if (type.form != Form::kVariant) {
      if (!GetMeasured(type, chosen, record)) return false;
    } else if (chosen != nullptr) {
      if (!Align(type.alternative_boundary) || !GetPart(*chosen, record)) return false;
    }
    value = std::move(record);
    return true;
  }

  // An alternative that follows its length, and so can be skipped if it is unknown.
  bool GetMeasured(const Encoding& type, const Encoding::Part* chosen, Record& record) {
    size_t length = 0;
    if (type.form == Form::kExtendableVariant && !Align(4)) return false;
    if (!GetLength(length) || !Align(type.alternative_boundary)) return false;
    return chosen == nullptr ? Skip(length) : GetWithin(length, *chosen, record);
  }

  std::string_view bytes_;
  size_t at_ = 0;
};

}  // namespace

absl::StatusOr<Datum> Decode(const Encoding& type, std::string_view name, std::string_view bytes) {
  Decoder decoder(bytes);
  if (Datum value; decoder.Get(type, value) && decoder.CheckEnd()) return value;
  return decoder.Fault(name);
}

absl::StatusOr<std::string_view> DecodeOctets(const Encoding& type, std::string_view name,
                                              std::string_view bytes) {
  if (type.form == Form::kUnsupported || !type.IsString() || type.element->size != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(name, ": ", type.name, " is not an array of octets or of ASCII characters"));
  }
  Decoder decoder(bytes);
  if (std::string_view contents; decoder.GetContents(type, contents) && decoder.CheckEnd())
    return contents;
  return decoder.Fault(name);
}

}  // namespace lrd::model
