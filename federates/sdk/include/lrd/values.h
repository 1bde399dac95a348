// The named values that a message carries: an object's attributes or an interaction's parameters.

#ifndef LRD_VALUES_H_
#define LRD_VALUES_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "lrd/datum.h"
#include "lrd/error.h"
#include "lrd/region.h"
#include "lrd/time.h"

namespace lrd {

struct Encoding;

// Each value is marked with its kind, so that a reader cannot mistake one for another. Numbers
// travel as 64 bits.
enum class ValueType : std::uint8_t {
  kBytes,
  kInteger,
  kUnsigned,
  kReal,
  kText,
  kArray,
  kRegion,
  // These need an object model, and travel as kBytes.
  kDatum,
  kEncoded,
};

inline bool IsNumber(ValueType type) {
  return type >= ValueType::kInteger && type <= ValueType::kReal;
}

// What is read when a fallback of type T is given: a std::string for a literal, a Time for any
// duration, and otherwise a T.
template <typename T>
using ReadAs = std::conditional_t<std::is_convertible_v<const T&, const char*>, std::string,
                                  std::conditional_t<std::is_convertible_v<T, Time>, Time, T>>;

// A value as HLA encodes it, by its data type in the object model.
struct Encoded {
  std::string_view bytes;
};

// Numbers in a block, row by row, as NumPy has them. The layout is the kind of an element (b, i, u,
// f or c) and its size in bytes; and with several dimensions, the length of each: "f8", or "u1 480
// 640 3".
struct Array {
  std::string_view layout;
  std::string_view contents;
};

namespace internal {

template <typename T>
inline constexpr bool kIsArray = false;
template <typename T>
inline constexpr bool kIsArray<std::vector<T>> = std::is_arithmetic_v<T> && sizeof(T) <= 8;

template <typename T>
inline constexpr char kLayoutOf[] = {std::is_floating_point_v<T> ? 'f'
                                     : std::is_signed_v<T>       ? 'i'
                                                                 : 'u',
                                     '0' + sizeof(T), 0};

// With its maps in order, so that a run repeats. The two methods only name protobuf's stream
// classes, whose headers this one does not include.
template <typename Message, typename Base, typename Stream, typename CodedStream>
std::string Serialize(const Message& message, bool (Base::*)(Stream*) const,
                      bool (Base::*)(CodedStream*) const) {
  struct Block : Stream {
    bool Next(void** data, int* size) override {
      *data = bytes.data() + used;
      *size = static_cast<int>(bytes.size() - used);
      return std::exchange(used, bytes.size()) < bytes.size();
    }
    void BackUp(int count) override { used -= static_cast<std::size_t>(count); }
    std::int64_t ByteCount() const override { return static_cast<std::int64_t>(used); }

    std::string bytes;
    std::size_t used = 0;
  } block;
  block.bytes.resize(message.ByteSizeLong());
  if (!block.bytes.empty()) {
    CodedStream out(&block);
    out.SetSerializationDeterministic(true);
    message.SerializeWithCachedSizes(&out);
  }
  return std::move(block.bytes);
}

}  // namespace internal

// A value to send, with its name. Usually written in place: {{"x", 1.5}, {"side", "blue"}}.
//
// It takes a number, bool or enum, a Time, a string, Bytes(), a std::vector of numbers, an Array,
// or a protobuf message; and with an object model, a Datum, a Record, a List or Encoded bytes. Like
// a string_view, it refers to its name and contents, though it takes over a temporary std::string
// or Datum.
class Field {
 public:
  template <typename T>
  Field(std::string_view name, const T& value) : name_(name) {
    if constexpr (std::is_convertible_v<const T&, std::string_view>) {
      type_ = ValueType::kText;
      borrowed_ = value;
    } else if constexpr (std::is_same_v<T, Bytes>) {
      borrowed_ = value.contents;
    } else if constexpr (std::is_same_v<T, Encoded>) {
      type_ = ValueType::kEncoded;
      borrowed_ = value.bytes;
    } else if constexpr (std::is_same_v<T, Datum>) {
      type_ = ValueType::kDatum;
      datum_ = std::shared_ptr<const Datum>(std::shared_ptr<void>(), &value);
    } else if constexpr (std::is_same_v<T, Record> || std::is_same_v<T, List> ||
                         std::is_same_v<T, Enumerator>) {
      *this = Field(name, Datum(value));
    } else if constexpr (std::is_same_v<T, Array>) {
      type_ = ValueType::kArray;
      layout_ = value.layout;
      borrowed_ = value.contents;
    } else if constexpr (internal::kIsArray<T>) {
      using Element = typename T::value_type;
      type_ = ValueType::kArray;
      layout_ = internal::kLayoutOf<Element>;
      borrowed_ = Bytes(value.data(), value.size() * sizeof(Element)).contents;
    } else if constexpr (std::is_floating_point_v<T>) {
      SetNumber(ValueType::kReal, static_cast<double>(value));
    } else if constexpr (std::is_unsigned_v<T>) {
      SetNumber(ValueType::kUnsigned, static_cast<std::uint64_t>(value));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      SetNumber(ValueType::kInteger, static_cast<std::int64_t>(value));
    } else if constexpr (std::is_convertible_v<T, Time>) {
      SetNumber(ValueType::kInteger, Time(value).count());
    } else {
      // If this does not compile, the value is of no type listed above.
      owned_ =
          internal::Serialize(value, &T::SerializeToZeroCopyStream, &T::SerializeToCodedStream);
    }
  }
  Field(std::string_view name, std::string&& value)
      : name_(name), type_(ValueType::kText), owned_(std::move(value)) {}
  Field(std::string_view name, Datum&& value)
      : name_(name), type_(ValueType::kDatum), datum_(std::make_shared<Datum>(std::move(value))) {}
  Field(std::string_view name, Record&& value) : Field(name, Datum(std::move(value))) {}
  Field(std::string_view name, List&& value) : Field(name, Datum(std::move(value))) {}

  // Not a value: it says where an interaction happens, or where an object is from now on.
  // NOLINTNEXTLINE(google-explicit-constructor)
  Field(const Region& region) : type_(ValueType::kRegion), borrowed_(region.encoded()) {}

  std::string_view name() const { return name_; }
  ValueType type() const { return type_; }
  std::string_view layout() const { return layout_; }
  std::string_view bytes() const {
    if (IsNumber(type_)) return {number_, sizeof number_};
    return owned_.empty() ? borrowed_ : owned_;
  }
  const Datum* datum() const { return datum_.get(); }  // Only for kDatum.

 private:
  template <typename T>
  void SetNumber(ValueType type, T number) {
    type_ = type;
    std::memcpy(number_, &number, sizeof number_);
  }

  std::string_view name_;
  ValueType type_ = ValueType::kBytes;
  char number_[8] = {};
  std::string_view layout_;
  std::string_view borrowed_;
  std::string owned_;
  std::shared_ptr<const Datum> datum_;
};

// The fields of one call: a braced list or a vector. Only for use as an argument.
class Fields {
 public:
  Fields() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Fields(std::initializer_list<Field> list) : Fields(list.begin(), list.size()) {}
  Fields(const std::vector<Field>& list) : Fields(list.data(), list.size()) {}
  // NOLINTEND(google-explicit-constructor)

  const Field* begin() const { return begin_; }
  const Field* end() const { return begin_ + size_; }

 private:
  explicit Fields(const Field* begin, std::size_t size) : begin_(begin), size_(size) {}

  const Field* begin_ = nullptr;
  std::size_t size_ = 0;
};

// A received value. It points into its message, and so lasts only as long as the callback.
struct LRD_API Value {
  // The value as a number, bool or enum, a Time, a std::string or std::string_view, an Array or a
  // std::vector of its elements, or a protobuf message. Any number reads as a floating-point one,
  // and all else as a string. Throws kInvalidArgument for bytes read as a number, a number read as
  // bytes, and a number that an integer type cannot hold exactly.
  //
  // With an object model it is decoded by its data type, and can be read as Datum::As() says, or as
  // a Datum, or Encoded. A std::string_view or a protobuf message is read from an array of octets.
  template <typename T>
  T As() const {
    if constexpr (std::is_same_v<T, Datum>) {
      return AsDatum();
    } else if constexpr (std::is_same_v<T, Encoded>) {
      if (type != ValueType::kBytes) Refuse("HLA bytes");
      return Encoded{bytes};
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(As<std::underlying_type_t<T>>());
    } else if constexpr (std::is_same_v<T, Time>) {
      return Time(As<std::int64_t>());
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(AsReal());
    } else if constexpr (std::is_unsigned_v<T>) {
      return static_cast<T>(AsUnsigned(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(AsInteger(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_same_v<T, Array>) {
      if (type != ValueType::kArray) Refuse("an array");
      return Array{layout, bytes};
    } else if constexpr (internal::kIsArray<T>) {
      using Element = typename T::value_type;
      if (encoding != nullptr) return AsDatum().As<T>();
      if (layout.substr(0, layout.find(' ')) != internal::kLayoutOf<Element>)
        Refuse("a vector of that type");
      T elements(bytes.size() / sizeof(Element));
      bytes.copy(reinterpret_cast<char*>(elements.data()), elements.size() * sizeof(Element));
      return elements;
    } else if constexpr (internal::kIsVector<T> || std::is_same_v<T, Enumerator>) {
      return AsDatum().As<T>();
    } else {
      if (IsNumber(type)) Refuse("bytes");
      if constexpr (std::is_same_v<T, std::string>) {
        if (encoding != nullptr) return AsDatum().As<T>();
      }
      const std::string_view contents = encoding == nullptr ? bytes : AsOctets();
      if constexpr (std::is_constructible_v<T, std::string_view>) {
        return T(contents);
      } else {
        T message;
        if (!message.ParseFromArray(contents.data(), static_cast<int>(contents.size()))) {
          Refuse("that protobuf message");
        }
        return message;
      }
    }
  }

  std::string_view name;
  ValueType type = ValueType::kBytes;
  std::string_view bytes;
  std::string_view layout;  // Of an array.
  // Its data type, if the object model gives it one. `bytes` are then as HLA encodes them.
  const Encoding* encoding = nullptr;

 private:
  Datum AsDatum() const;
  std::string_view AsOctets() const;
  double AsReal() const;
  std::int64_t AsInteger(std::int64_t max) const;
  std::uint64_t AsUnsigned(std::uint64_t max) const;
  [[noreturn]] void Refuse(const char* wanted) const;
};

}  // namespace lrd

#endif  // LRD_VALUES_H_
