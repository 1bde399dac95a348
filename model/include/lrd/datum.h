// Values with parts, for the data types of an HLA object model.
//
//   const lrd::Datum spatial = lrd::Record{
//       {"DeadReckoningAlgorithm", "Static"},
//       {"SpatialStatic", lrd::Record{{"WorldLocation", lrd::Record{{"X", 1.0}, {"Y", 2.0}}}}}};
//   double x = spatial["SpatialStatic"]["WorldLocation"]["X"].As<double>();
//
// An enumeration is written as an enumerator's name or number, and can be read as either. A variant
// record is a record of its discriminant and its chosen alternative. docs/object-models.md has the
// whole table.

#ifndef LRD_DATUM_H_
#define LRD_DATUM_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "lrd/error.h"

namespace lrd {

class Datum;
using List = std::vector<Datum>;
using Record = std::vector<std::pair<std::string, Datum>>;

// Any memory, as a value.
struct Bytes {
  Bytes(const void* data, std::size_t size) : contents(static_cast<const char*>(data), size) {}
  explicit Bytes(std::string_view bytes) : contents(bytes) {}

  std::string_view contents;
};

// What an enumeration is decoded to. The name is empty if the model lists none for the number.
struct Enumerator {
  std::int64_t number = 0;
  std::string name;
};

namespace internal {

struct DatumAccess;

template <typename T>
inline constexpr bool kIsVector = false;
template <typename T>
inline constexpr bool kIsVector<std::vector<T>> = true;

}  // namespace internal

// A tree that owns all its parts. Reading a part as what it is not throws kInvalidArgument.
class LRD_API Datum {
 public:
  enum class Kind {
    kNothing,  // Encoded as zero, or empty.
    kBool,
    kInteger,
    kUnsigned,
    kReal,
    kText,  // UTF-8.
    kBytes,
    kEnumerator,
    kList,
    kRecord,
  };

  Datum();
  // NOLINTBEGIN(google-explicit-constructor)
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
  Datum(T number) : value_(Widen(number)) {}
  Datum(const char* text);
  Datum(std::string_view text);
  Datum(std::string text);
  Datum(Bytes bytes);
  Datum(Enumerator enumerator);
  Datum(List list);
  Datum(Record record);
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  Datum(const std::vector<T>& numbers) : Datum(List(numbers.begin(), numbers.end())) {}
  // NOLINTEND(google-explicit-constructor)

  Kind kind() const { return static_cast<Kind>(value_.index()); }

  // As a number, bool or enum, a std::string or std::string_view (of text, bytes or an enumerator's
  // name), an Enumerator, or a std::vector of any of these. An integer type must hold it exactly.
  template <typename T>
  T As() const {
    if constexpr (std::is_same_v<T, Datum>) {
      return *this;
    } else if constexpr (std::is_same_v<T, Record>) {
      return fields();
    } else if constexpr (std::is_same_v<T, Enumerator>) {
      return AsEnumerator();
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(As<std::underlying_type_t<T>>());
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(AsReal());
    } else if constexpr (std::is_unsigned_v<T>) {
      return static_cast<T>(AsUnsigned(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(AsInteger(std::numeric_limits<T>::max()));
    } else if constexpr (internal::kIsVector<T>) {
      using Element = typename T::value_type;
      T all;
      if constexpr (std::is_arithmetic_v<Element>) {
        if (kind() == Kind::kBytes) {
          for (const unsigned char octet : AsText()) all.push_back(static_cast<Element>(octet));
          return all;
        }
      }
      for (const Datum& element : elements()) all.push_back(element.As<Element>());
      return all;
    } else {
      return T(AsText());
    }
  }

  // These two throw kNotFound, the first with the nearest name.
  const Datum& operator[](std::string_view field) const;
  const Datum& operator[](std::size_t index) const;
  // Null if the record has no such field, such as an alternative that was not chosen.
  const Datum* Find(std::string_view field) const;

  // How many elements, fields or bytes it has.
  std::size_t size() const;
  const List& elements() const;
  const Record& fields() const;
  List::const_iterator begin() const { return elements().begin(); }
  List::const_iterator end() const { return elements().end(); }

  // Such as {X: 1.5, Tags: ["a", "b"]}.
  std::string ToString() const;
  friend std::ostream& operator<<(std::ostream& out, const Datum& datum) {
    return out << datum.ToString();
  }

  // Numbers are compared by value, an enumerator equals its name and its number, and the order of
  // a record's fields does not count.
  friend bool operator==(const Datum& a, const Datum& b) { return a.Equals(b); }
  friend bool operator!=(const Datum& a, const Datum& b) { return !a.Equals(b); }

 private:
  friend struct internal::DatumAccess;

  struct Octets {
    std::string contents;
  };

  template <typename T>
  static auto Widen(T number) {
    if constexpr (std::is_same_v<T, bool>) {
      return number;
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<double>(number);
    } else if constexpr (std::is_unsigned_v<T>) {
      return static_cast<std::uint64_t>(number);
    } else {
      return static_cast<std::int64_t>(number);
    }
  }

  double AsReal() const;
  std::int64_t AsInteger(std::int64_t max) const;
  std::uint64_t AsUnsigned(std::uint64_t max) const;
  std::string_view AsText() const;
  const Enumerator& AsEnumerator() const;
  bool Equals(const Datum& other) const;

  // In the order of Kind.
  std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, Octets,
               Enumerator, List, Record>
      value_;
};

}  // namespace lrd

#endif  // LRD_DATUM_H_
