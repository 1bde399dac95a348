#ifndef LRD_PARAMETER_H_
#define LRD_PARAMETER_H_

#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

#include "lrd/error.h"
#include "lrd/time.h"

namespace lrd {

// A parameter as the federation file has it. See Federate::Parameter().
struct LRD_API ParameterText {
  // Throws kInvalidArgument, naming the parameter, if the text is not a T.
  template <typename T>
  T As() const {
    if constexpr (std::is_same_v<T, bool>) {
      return AsBool();
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(AsReal());
    } else if constexpr (std::is_unsigned_v<T>) {
      return static_cast<T>(AsUnsigned(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(AsInteger(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_same_v<T, Time>) {
      return AsTime();
    } else {
      static_assert(std::is_same_v<T, std::string>,
                    "a parameter is a number, bool, lrd::Time or std::string");
      return text;
    }
  }

  std::string name;
  std::string text;

 private:
  bool AsBool() const;
  double AsReal() const;
  std::int64_t AsInteger(std::int64_t max) const;
  std::uint64_t AsUnsigned(std::uint64_t max) const;
  Time AsTime() const;
  [[noreturn]] void Refuse(const std::string& wanted) const;
};

}  // namespace lrd

#endif  // LRD_PARAMETER_H_
