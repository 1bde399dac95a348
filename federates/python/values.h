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
  // `values` is a mapping or None, and `region` may be None too.
  Outgoing(nb::handle values, nb::handle region);
  Outgoing(const Outgoing&) = delete;
  ~Outgoing();

  void Add(nb::handle name, nb::handle value);
  const std::vector<Field>& fields() const { return fields_; }

 private:
  static Datum ToDatum(nb::handle name, nb::handle value, int depth);
  std::string_view Text(nb::handle text);
  void AddInteger(std::string_view name, nb::handle value);
  void AddBuffer(std::string_view name, nb::handle value);

  std::vector<Field> fields_;
  std::vector<nb::object> held_;
  std::forward_list<Py_buffer> buffers_;
  std::forward_list<std::string> copies_;
  Region region_;
};

inline bool IsList(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}
inline bool IsMapping(nb::handle object) {
  return PyDict_Check(object.ptr()) || nb::hasattr(object, "keys");
}
nb::dict ToDict(nb::handle mapping);

nb::object ToPython(const Value& value);
nb::object ToPython(Encoded encoded);
// Bytes that are not UTF-8 become surrogates, as in file names, and go out again as they came.
nb::str ToText(std::string_view text);

}  // namespace lrd::python

#endif  // LRD_FEDERATES_PYTHON_VALUES_H_
