#ifndef LRD_FEDERATES_PYTHON_VALUES_H_
#define LRD_FEDERATES_PYTHON_VALUES_H_

// Between Python's objects and the values of messages.

#include <nanobind/nanobind.h>

#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

#include "lrd/values.h"

namespace lrd::python {

namespace nb = nanobind;

// Fields that point into Python's objects, which it keeps alive and in place. Make and destroy it
// with the GIL.
class Outgoing {
 public:
  Outgoing() = default;
  // `values` is a mapping or None.
  explicit Outgoing(nb::handle values);
  Outgoing(const Outgoing&) = delete;
  ~Outgoing();

  void Add(nb::handle name, nb::handle value);
  const std::vector<Field>& fields() const { return fields_; }

 private:
  std::string_view Text(nb::handle text);
  void AddInteger(std::string_view name, nb::handle value);
  void AddBuffer(std::string_view name, nb::handle value);

  std::vector<Field> fields_;
  std::vector<nb::object> held_;
  std::forward_list<Py_buffer> buffers_;
  std::forward_list<std::string> copies_;
};

nb::object ToPython(const Value& value);
// Bytes that are not UTF-8 become surrogates, as in file names, and go out again as they came.
nb::str ToText(std::string_view text);

}  // namespace lrd::python

#endif  // LRD_FEDERATES_PYTHON_VALUES_H_
