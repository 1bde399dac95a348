#ifndef LRD_FEDERATES_PYTHON_TIMES_H_
#define LRD_FEDERATES_PYTHON_TIMES_H_

// Times as Python has them: seconds as a number, or a timedelta.

#include <nanobind/nanobind.h>

#include <cmath>
#include <optional>

#include "lrd/time.h"

namespace lrd::python {

namespace nb = nanobind;

// Empty if it is not a timedelta.
inline std::optional<Time> FromTimedelta(nb::handle object) {
  if (!nb::isinstance(object, nb::module_::import_("datetime").attr("timedelta")))
    return std::nullopt;
  return FromSeconds(nb::cast<double>(object.attr("total_seconds")()));
}

inline double ToFloat(Time time) { return time == kForever ? INFINITY : ToSeconds(time); }

}  // namespace lrd::python

template <>
struct nanobind::detail::type_caster<lrd::Time> {
  NB_TYPE_CASTER(lrd::Time, io_name("float | datetime.timedelta", "float"))

  bool from_python(handle source, uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept try {
    if (double seconds = 0; try_cast(source, seconds)) {
      value = seconds < -9e9 ? lrd::Time::min() : lrd::FromSeconds(seconds);
      return !std::isnan(seconds);
    }
    const std::optional<lrd::Time> time = lrd::python::FromTimedelta(source);
    value = time.value_or(lrd::Time(0));
    return time.has_value();
  } catch (const std::exception&) {
    return false;
  }

  static handle from_cpp(lrd::Time time, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return PyFloat_FromDouble(lrd::python::ToFloat(time));
  }
};

#endif  // LRD_FEDERATES_PYTHON_TIMES_H_
