#include "federates/python/values.h"

#include "federates/python/regions.h"
#include "federates/python/times.h"

namespace lrd::python {
namespace {

constexpr int kMaxDepth = 64;

nb::object TypeNamed(const char* name) { return nb::module_::import_("lrd.values").attr(name); }

nb::object Own(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

[[noreturn]] void RefuseType(std::string_view name, const std::string& what) {
  throw nb::type_error(("the value '" + std::string(name) + "' is " + what +
                        "; send a number, str, bytes, timedelta, protobuf message, or NumPy array "
                        "of numbers; or with an object model, a dict or list of those")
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

nb::bytes ToBytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

nb::object FromDatum(const Datum& datum) {
  switch (datum.kind()) {
    case Datum::Kind::kNothing:
      return nb::none();
    case Datum::Kind::kBool:
      return nb::bool_(datum.As<bool>());
    case Datum::Kind::kInteger:
      return nb::int_(datum.As<int64_t>());
    case Datum::Kind::kUnsigned:
      return nb::int_(datum.As<uint64_t>());
    case Datum::Kind::kReal:
      return nb::float_(datum.As<double>());
    case Datum::Kind::kText:
      return ToText(datum.As<std::string_view>());
    case Datum::Kind::kBytes:
      return ToBytes(datum.As<std::string_view>());
    case Datum::Kind::kEnumerator:
      return TypeNamed("Enumerator")(datum.As<int64_t>(), ToText(datum.As<std::string_view>()));
    case Datum::Kind::kList: {
      nb::list list;
      for (const Datum& element : datum) list.append(FromDatum(element));
      return list;
    }
    case Datum::Kind::kRecord:
      break;
  }
  nb::dict record;
  for (const auto& [name, field] : datum.fields()) record[ToText(name)] = FromDatum(field);
  return record;
}

nb::object Decoded(const Value& value) try {
  return FromDatum(value.As<Datum>());
} catch (const Error&) {
  // Its type is one that LRD cannot lay out.
  return ToPython(Encoded{value.bytes});
}

}  // namespace

nb::dict ToDict(nb::handle mapping) {
  if (PyDict_Check(mapping.ptr())) return nb::borrow<nb::dict>(mapping);
  return nb::borrow<nb::dict>(nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(mapping));
}

Outgoing::Outgoing(nb::handle values, nb::handle region) : Outgoing() {
  if (!region.is_none()) fields_.emplace_back(region_ = ToRegion(region));
  if (values.is_none()) return;
  const nb::dict entries = ToDict(values);
  fields_.reserve(fields_.size() + entries.size());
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
    const Bytes contents(bytes.data(), bytes.size());
    const bool is_encoded =
        !PyBytes_CheckExact(object) && nb::isinstance(value, TypeNamed("Encoded"));
    fields_.push_back(is_encoded ? Field(name, Encoded{contents.contents}) : Field(name, contents));
  } else if (PyObject_CheckBuffer(object) != 0) {
    AddBuffer(name, value);
  } else if (IsList(value) || IsMapping(value)) {
    fields_.emplace_back(name, ToDatum(key, value, 0));
  } else if (const std::optional<Time> time = FromTimedelta(value)) {
    fields_.emplace_back(name, *time);
  } else if (nb::hasattr(value, "SerializeToString")) {
    Add(key, value.attr("SerializeToString")(nb::arg("deterministic") = true));
  } else {
    RefuseType(name, std::string("of the type ") + nb::inst_name(value).c_str());
  }
}

Datum Outgoing::ToDatum(nb::handle name, nb::handle value, int depth) {
  if (value.is_none()) return {};
  if (PyFloat_Check(value.ptr())) return PyFloat_AsDouble(value.ptr());
  Outgoing scratch;
  if (depth > kMaxDepth) RefuseType(scratch.Text(name), "nested too deeply");
  if (IsList(value)) {
    List list;
    for (const nb::handle element : value) list.push_back(ToDatum(name, element, depth + 1));
    return list;
  }
  if (!PyLong_Check(value.ptr()) && !PyUnicode_Check(value.ptr()) && IsMapping(value)) {
    Record record;
    const nb::dict entries = ToDict(value);
    for (const auto [key, field] : entries) {
      if (!PyUnicode_Check(key.ptr())) throw nb::type_error("the name of a field must be a str");
      record.emplace_back(scratch.Text(key), ToDatum(key, field, depth + 1));
    }
    return record;
  }
  scratch.Add(name, value);
  const Field& plain = scratch.fields_[0];
  if (plain.type() == ValueType::kEncoded)
    RefuseType(plain.name(), "encoded already, which only a whole value may be");
  return Value{plain.name(), plain.type(), plain.bytes(), plain.layout()}.As<Datum>();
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
    default:
      return value.encoding == nullptr ? ToBytes(value.bytes) : Decoded(value);
  }
}

nb::object ToPython(Encoded encoded) { return TypeNamed("Encoded")(ToBytes(encoded.bytes)); }

}  // namespace lrd::python
