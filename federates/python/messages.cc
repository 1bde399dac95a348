#include "federates/python/messages.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <string>

#include "federates/python/regions.h"
#include "federates/python/times.h"
#include "federates/python/values.h"

namespace lrd::python {
namespace {

using nb::literals::operator""_a;

struct KeptMessage : Message {
  // Has it point into memory of its own.
  void Keep() {
    held_schema = HoldSchema();
    std::string_view* const views[] = {&class_name, &sender, &object_name, &encoded};
    for (const std::string_view* view : views) memory.append(*view);
    size_t at = 0;
    for (std::string_view* view : views) {
      *view = std::string_view(memory).substr(at, view->size());
      at += view->size();
    }
  }

  nb::dict ToDict() const {
    nb::dict all;
    for (const Value& value : values()) all[ToText(value.name)] = ToPython(value);
    return all;
  }

  std::string memory;
  std::shared_ptr<const void> held_schema;
};

struct KeptDeparture : Departure {
  std::string own_name;
};

struct KeptOwnership {
  Ownership::Kind kind;
  std::string other;
  Attributes attributes;
  nb::object message;
};

void DefineMessage(nb::module_& module) {
  using M = KeptMessage;
  nb::enum_<Message::Kind>(module, "MessageKind")
      .value("INTERACTION", Message::Kind::kInteraction)
      .value("DISCOVER", Message::Kind::kDiscover)
      .value("UPDATE", Message::Kind::kUpdate)
      .value("REMOVE", Message::Kind::kRemove)
      .value("LEAVE", Message::Kind::kLeave,
             "The object is still there, but no longer in the subscription's region.");
  nb::class_<M>(
      module, "Message",
      "An interaction, or news of an object. Its values are read by name, and it may be kept.")
      .def_prop_ro("kind", [](const M& m) { return m.kind; })
      .def_prop_ro("class_name", [](const M& m) { return ToText(m.class_name); })
      .def_prop_ro("sender", [](const M& m) { return ToText(m.sender); })
      .def_prop_ro(
          "timestamped", [](const M& m) { return m.timestamped; },
          "If not, `time` is the receiver's own.")
      .def_prop_ro("time", [](const M& m) { return m.time; })
      .def_prop_ro("time_ns", [](const M& m) { return m.time.count(); })
      .def_prop_ro("microstep", [](const M& m) { return m.microstep; })
      .def_prop_ro(
          "age", [](const M& m) { return m.age; }, "In a paced run, how long ago it was sent.")
      .def_prop_ro(
          "object", [](const M& m) { return m.object; },
          "The object's id, which is the same for everyone and in every run.")
      .def_prop_ro(
          "object_name", [](const M& m) { return ToText(m.object_name); },
          "Set when the object is discovered, and when it is removed or leaves.")
      .def_prop_ro(
          "region",
          [](const M& m) -> nb::object {
            const std::optional<Region> region = m.region();
            if (!region) return nb::none();
            return ToPython(*region);
          },
          nb::sig("def region(self, /) -> list[dict[str, tuple[float, float]]] | None"),
          "The boxes that it was sent with, if any.")
      .def(
          "encoded",
          [](const M& m, std::string_view name) { return ToPython(m.Get<Encoded>(name)); },
          "name"_a, nb::sig("def encoded(self, name: str) -> lrd.values.Encoded"),
          "A value's HLA bytes.")
      .def_prop_ro("values", &M::ToDict, nb::sig("def values(self, /) -> dict[str, typing.Any]"),
                   "All of them. An update has only those that it changes.")
      .def(
          "__getitem__", [](const M& m, std::string_view name) { return ToPython(m.At(name)); },
          nb::sig("def __getitem__(self, name: str, /) -> typing.Any"))
      .def(
          "keys", [](const M& m) { return m.ToDict().keys(); },
          nb::sig("def keys(self) -> list[str]"))
      .def(
          "__iter__", [](const M& m) { return nb::iter(m.ToDict()); },
          nb::sig("def __iter__(self) -> collections.abc.Iterator[str]"))
      .def("__contains__",
           [](const M& m, std::string_view name) {
             return m.schema == nullptr ? m.Find(name).has_value()
                                        : std::ranges::count(m.values(), name, &Value::name) > 0;
           })
      .def(
          "get",
          [](const M& m, std::string_view name, const nb::object& otherwise) {
            const std::optional<Value> value = m.Find(name);
            return value ? ToPython(*value) : otherwise;
          },
          "name"_a, "default"_a = nb::none(),
          nb::sig("def get(self, name: str, default: typing.Any = None) -> typing.Any"))
      .def("__repr__", [](const M& m) {
        return nb::str("<lrd.Message {} {} from {} at {}: {}>")
            .format(nb::cast(m.kind).attr("name"), ToText(m.class_name), ToText(m.sender), m.time,
                    m.ToDict());
      });
}

void DefineDeparture(nb::module_& module) {
  using D = KeptDeparture;
  nb::enum_<Departure::Kind>(module, "DepartureKind")
      .value("RESIGNED", Departure::Kind::kResigned)
      .value("LOST", Departure::Kind::kLost, "Its objects have been removed.")
      .value("RESTARTING", Departure::Kind::kRestarting,
             "Its objects stay for its next incarnation.")
      .value("MISSED", Departure::Kind::kMissed, "An observer has fallen too far behind it.");
  nb::class_<D>(module, "Departure", "Another federate has gone.")
      .def_prop_ro("kind", [](const D& d) { return d.kind; })
      .def_ro("name", &D::own_name)
      .def_prop_ro("time", [](const D& d) { return d.time; })
      .def_prop_ro(
          "complete_before", [](const D& d) { return d.complete_before; },
          "All that it sent for earlier times has been delivered.");
}

void DefineOwnership(nb::module_& module) {
  using O = KeptOwnership;
  nb::enum_<Ownership::Kind>(module, "OwnershipKind")
      .value("OFFERED", Ownership::Kind::kOffered,
             "By `other`, or left behind by it. The first to acquire() them gets them.")
      .value("REQUESTED", Ownership::Kind::kRequested,
             "By `other`. Answer with transfer(), or keep them by doing nothing.")
      .value("ACQUIRED", Ownership::Kind::kAcquired,
             "From `other`. This federate updates them from now on.")
      .value("DIVESTED", Ownership::Kind::kDivested,
             "To `other`, after an offer; or because `other` has removed the object, or gone.");
  nb::class_<O>(module, "Ownership", "News of who owns an object.")
      .def_ro("kind", &O::kind)
      .def_ro("other", &O::other)
      .def_ro("attributes", &O::attributes, "None of them stands for the whole object.")
      .def_prop_ro(
          "object", [](const O& o) { return nb::inst_ptr<KeptMessage>(o.message)->object; },
          "Its id.")
      .def_prop_ro(
          "message", [](const O& o) { return o.message; },
          nb::sig("def message(self, /) -> Message"),
          "The object's name and class, and the time. When acquired, also its values and region.");
}

}  // namespace

void DefineMessages(nb::module_& module) {
  DefineMessage(module);
  DefineDeparture(module);
  DefineOwnership(module);
}

void Deliver(nb::handle callback, const Message& message) {
  const nb::object object = nb::cast(KeptMessage{message});
  try {
    callback(object);
  } catch (...) {
    nb::inst_ptr<KeptMessage>(object)->Keep();
    throw;
  }
  if (Py_REFCNT(object.ptr()) > 1) nb::inst_ptr<KeptMessage>(object)->Keep();
}

void Deliver(nb::handle callback, const Departure& departure) {
  callback(KeptDeparture{departure, std::string(departure.name)});
}

void Deliver(nb::handle callback, const Ownership& ownership) {
  const nb::object message = nb::cast(KeptMessage{ownership.object});
  nb::inst_ptr<KeptMessage>(message)->Keep();
  callback(
      KeptOwnership{ownership.kind, std::string(ownership.other), ownership.attributes, message});
}

}  // namespace lrd::python
