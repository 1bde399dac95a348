#include "federates/python/values.h"

#include "federates/python/times.h"

namespace lrd::python {
namespace {

nb::object Own(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

[[noreturn]] void RefuseType(std::string_view name, const std::string& what) {
  throw nb::type_error(
      ("the value '" + std::string(name) + "' is " + what +
       "; send a number, str, bytes, timedelta, protobuf message, or NumPy array of numbers")
          .c_str());
}

// From the notation of the struct module; 0 for what has no kind of ours.
char KindOf(std::string_view format) {
  if (!format.empty() && std::string_view("@=<").find(format[0]) != std::string_view::npos)
    format.remove_prefix(1);
  if (format == "Zf" || format == "Zd") return 'c';
  for (const auto& [codes, kind] : {std::pair<std::string_view, char>("bhilqn", 'i'),
                                    {"BHILQN", 'u'},
                                    {"efd", 'f'},
                                    {"?", 'b'}}) {
    if (format.size() == 1 && codes.find(format[0]) != std::string_view::npos) return kind;
  }
  return 0;
}

// The one copy that a received array needs: a message's own memory is unaligned, and is soon used
// again.
nb::object ToArray(const Value& value) {
  const size_t space = value.layout.find(' ');
  nb::object array = nb::module_::import_("numpy").attr("frombuffer")(
      nb::bytearray(value.bytes.data(), value.bytes.size()), ToText(value.layout.substr(0, space)));
  if (space == std::string_view::npos) return array;
  nb::list shape;
  for (const nb::handle length : ToText(value.layout.substr(space)).attr("split")())
    shape.append(nb::int_(length));
  return array.attr("reshape")(shape);
}

}  // namespace

Outgoing::Outgoing(nb::handle values) : Outgoing() {
  if (values.is_none()) return;
  const nb::dict entries =
      PyDict_Check(values.ptr())
          ? nb::borrow<nb::dict>(values)
          : nb::steal<nb::dict>(
                nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(values).release());
  fields_.reserve(entries.size());
  held_.reserve(2 * entries.size());
  for (const auto [name, value] : entries) Add(name, value);
}

Outgoing::~Outgoing() {
  for (Py_buffer& buffer : buffers_) PyBuffer_Release(&buffer);
}

std::string_view Outgoing::Text(nb::handle text) {
  Py_ssize_t size = 0;
  if (const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size)) {
    held_.push_back(nb::borrow(text));
    return {bytes, static_cast<size_t>(size)};
  }
  PyErr_Clear();
  const auto bytes = nb::borrow<nb::bytes>(
      held_.emplace_back(Own(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"))));
  return {bytes.c_str(), bytes.size()};
}

void Outgoing::Add(nb::handle key, nb::handle value) {
  if (!PyUnicode_Check(key.ptr())) throw nb::type_error("the name of a value must be a str");
  const std::string_view name = Text(key);
  PyObject* object = value.ptr();
  if (PyFloat_Check(object)) {
    fields_.emplace_back(name, PyFloat_AsDouble(object));
  } else if (PyLong_Check(object)) {
    AddInteger(name, value);
  } else if (PyUnicode_Check(object)) {
    fields_.emplace_back(name, Text(value));
  } else if (PyBytes_Check(object)) {
    const auto bytes = nb::borrow<nb::bytes>(held_.emplace_back(nb::borrow(value)));
    fields_.emplace_back(name, Bytes(bytes.data(), bytes.size()));
  } else if (PyObject_CheckBuffer(object) != 0) {
    AddBuffer(name, value);
  } else if (const std::optional<Time> time = FromTimedelta(value)) {
    fields_.emplace_back(name, *time);
  } else if (nb::hasattr(value, "SerializeToString")) {
    Add(key, value.attr("SerializeToString")(nb::arg("deterministic") = true));
  } else {
    RefuseType(name, std::string("of the type ") + nb::inst_name(value).c_str());
  }
}

void Outgoing::AddInteger(std::string_view name, nb::handle value) {
  if (PyBool_Check(value.ptr())) {
    fields_.emplace_back(name, value.ptr() == Py_True);
  } else if (int64_t small = 0; nb::try_cast(value, small)) {
    fields_.emplace_back(name, small);
  } else if (uint64_t large = 0; nb::try_cast(value, large)) {
    fields_.emplace_back(name, large);
  } else {
    throw Error(Error::Code::kInvalidArgument,
                "the value '" + std::string(name) + "' does not fit in 64 bits");
  }
}

void Outgoing::AddBuffer(std::string_view name, nb::handle value) {
  Py_buffer& buffer = buffers_.emplace_front();
  if (PyObject_GetBuffer(value.ptr(), &buffer, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    RefuseType(name, "not of plain numbers");
  }
  if (nb::hasattr(value, "mask")) RefuseType(name, "a masked array, whose mask would be lost");
  const std::string format = buffer.format == nullptr ? "B" : buffer.format;
  const char kind = KindOf(format);
  // NumPy gives out a date or a time span as eight plain bytes.
  const bool disguised = format == "B" && nb::hasattr(value, "dtype") &&
                         nb::cast<int>(value.attr("dtype").attr("itemsize")) != 1;
  if (kind == 'c' && buffer.ndim == 0)
    RefuseType(name, "one complex number, which can go only in an array");
  if (kind == 0 || disguised) RefuseType(name, "not of plain numbers in this machine's byte order");
  if (buffer.ndim == 0) {
    if (kind == 'f') fields_.emplace_back(name, nb::cast<double>(nb::float_(value)));
    if (kind != 'f')
      AddInteger(name, kind == 'b' ? nb::object(nb::bool_(value)) : nb::object(nb::int_(value)));
    return;
  }
  std::string_view contents(static_cast<const char*>(buffer.buf), buffer.len);
  if (PyBuffer_IsContiguous(&buffer, 'C') == 0) {
    std::string& copy = copies_.emplace_front(buffer.len, '\0');
    if (PyBuffer_ToContiguous(copy.data(), &buffer, buffer.len, 'C') != 0) throw nb::python_error();
    contents = copy;
  }
  if (format == "B" && buffer.ndim == 1 &&
      (PyByteArray_Check(value.ptr()) || PyMemoryView_Check(value.ptr()))) {
    fields_.emplace_back(name, Bytes(contents));
    return;
  }
  std::string& layout = copies_.emplace_front(kind + std::to_string(buffer.itemsize));
  for (int axis = 0; axis < buffer.ndim && buffer.ndim > 1; ++axis)
    layout += " " + std::to_string(buffer.shape[axis]);
  fields_.emplace_back(name, Array{layout, contents});
}

nb::str ToText(std::string_view text) {
  return nb::borrow<nb::str>(
      Own(PyUnicode_DecodeUTF8(text.data(), text.size(), "surrogateescape")));
}

nb::object ToPython(const Value& value) {
  switch (value.type) {
    case ValueType::kReal:
      return nb::float_(value.As<double>());
    case ValueType::kInteger:
      return nb::int_(value.As<int64_t>());
    case ValueType::kUnsigned:
      return nb::int_(value.As<uint64_t>());
    case ValueType::kText:
      return ToText(value.bytes);
    case ValueType::kArray:
      return ToArray(value);
    case ValueType::kBytes:
      break;
  }
  return nb::bytes(value.bytes.data(), value.bytes.size());
}

}  // namespace lrd::python
