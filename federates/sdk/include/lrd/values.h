// The named values that a message carries: an object's attributes or an interaction's parameters.

#ifndef LRD_VALUES_H_
#define LRD_VALUES_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "lrd/error.h"
#include "lrd/time.h"

namespace lrd {

// Numbers travel as 64 bits, marked with their kind, so that a reader cannot mistake one for
// another. Everything else is bytes.
enum class ValueType : std::uint8_t { kBytes, kInteger, kUnsigned, kReal };

// What is read when a fallback of type T is given: a std::string for a literal, a Time for any
// duration, and otherwise a T.
template <typename T>
using ReadAs = std::conditional_t<std::is_convertible_v<const T&, const char*>, std::string,
                                  std::conditional_t<std::is_convertible_v<T, Time>, Time, T>>;

// Any memory, as a value.
inline std::string_view Bytes(const void* data, std::size_t size) {
  return {static_cast<const char*>(data), size};
}

// A value to send, with its name. Usually written in place: {{"x", 1.5}, {"side", "blue"}}.
//
// It takes a number, bool or enum, a Time, a string, Bytes(), or a protobuf message. Like a
// string_view, it refers to its name and to a string's bytes, though it takes over a temporary
// std::string.
class Field {
 public:
  template <typename T>
  Field(std::string_view name, const T& value) : name_(name) {
    if constexpr (std::is_convertible_v<const T&, std::string_view>) {
      borrowed_ = value;
    } else if constexpr (std::is_floating_point_v<T>) {
      SetNumber(ValueType::kReal, static_cast<double>(value));
    } else if constexpr (std::is_unsigned_v<T>) {
      SetNumber(ValueType::kUnsigned, static_cast<std::uint64_t>(value));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      SetNumber(ValueType::kInteger, static_cast<std::int64_t>(value));
    } else if constexpr (std::is_convertible_v<T, Time>) {
      SetNumber(ValueType::kInteger, Time(value).count());
    } else {
      // If this does not compile, the value is of no type listed above. Arrays go as Bytes().
      owned_ = value.SerializeAsString();
    }
  }
  Field(std::string_view name, std::string&& value) : name_(name), owned_(std::move(value)) {}

  std::string_view name() const { return name_; }
  ValueType type() const { return type_; }
  std::string_view bytes() const {
    if (type_ != ValueType::kBytes) return {number_, sizeof number_};
    return owned_.empty() ? borrowed_ : owned_;
  }

 private:
  template <typename T>
  void SetNumber(ValueType type, T number) {
    type_ = type;
    std::memcpy(number_, &number, sizeof number_);
  }

  std::string_view name_;
  ValueType type_ = ValueType::kBytes;
  char number_[8] = {};
  std::string_view borrowed_;
  std::string owned_;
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
  // The value as a number, bool or enum, a Time, a std::string or std::string_view, or a protobuf
  // message. Any number reads as a floating-point one. Throws kInvalidArgument for bytes read as a
  // number, a number read as bytes, and a number that an integer type cannot hold exactly.
  template <typename T>
  T As() const {
    if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(As<std::underlying_type_t<T>>());
    } else if constexpr (std::is_same_v<T, Time>) {
      return Time(As<std::int64_t>());
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(AsReal());
    } else if constexpr (std::is_unsigned_v<T>) {
      return static_cast<T>(AsUnsigned(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(AsInteger(std::numeric_limits<T>::max()));
    } else {
      if (type != ValueType::kBytes) Refuse("bytes");
      if constexpr (std::is_constructible_v<T, std::string_view>) {
        return T(bytes);
      } else {
        T message;
        if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
          Refuse("that protobuf message");
        }
        return message;
      }
    }
  }

  std::string_view name;
  ValueType type = ValueType::kBytes;
  std::string_view bytes;

 private:
  double AsReal() const;
  std::int64_t AsInteger(std::int64_t max) const;
  std::uint64_t AsUnsigned(std::uint64_t max) const;
  [[noreturn]] void Refuse(const char* wanted) const;
};

}  // namespace lrd

#endif  // LRD_VALUES_H_
