// The module lrd._core: the SDK's calls, under Python's names.

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "federates/python/handle.h"
#include "federates/python/messages.h"
#include "federates/python/regions.h"
#include "federates/python/times.h"
#include "federates/python/values.h"

namespace lrd::python {
namespace {

using nb::literals::operator""_a;
using Timeout = std::optional<Time>;
using Binding = nb::class_<Handle>;

struct PublishedClass {
  Class id;
};
struct Rate {
  int64_t steps_per_second;
};
using Step = std::variant<Time, Rate>;

// These give the stubs their types.
struct Values : nb::object {
  // NOLINTNEXTLINE(readability-redundant-member-init): inside the macro.
  NB_OBJECT_DEFAULT(Values, object, "collections.abc.Mapping[str, object]",
                    [](PyObject* o) { return o == Py_None || IsMapping(o); })
};
struct Boxes : nb::object {
  // NOLINTNEXTLINE(readability-redundant-member-init): inside the macro.
  NB_OBJECT_DEFAULT(Boxes, object, "lrd.values.Region", [](PyObject*) { return true; })
};

struct Steps {
  nb::object federate;
  Time until;
};

StepSize ToStepSize(const Step& step) {
  const Rate* rate = std::get_if<Rate>(&step);
  return rate != nullptr ? Hertz(rate->steps_per_second) : StepSize(std::get<Time>(step));
}

Time OrForever(const Timeout& time) { return time.value_or(kForever); }

void Translate(const std::exception_ptr& exception, void* /*payload*/) try {
  std::rethrow_exception(exception);
} catch (const Error& error) {
  constexpr const char* kNames[] = {"InvalidArgumentError",
                                    "NotFoundError",
                                    "AlreadyExistsError",
                                    "WrongStateError",
                                    "TimedOutError",
                                    "CancelledError",
                                    "RunFailedError",
                                    "LimitExceededError",
                                    "RefusedError",
                                    "UnavailableError",
                                    "Error"};
  const nb::object type =
      nb::module_::import_("lrd.errors").attr(kNames[static_cast<int>(error.code())]);
  PyErr_SetObject(type.ptr(), ToText(error.what()).ptr());
}

nb::object Parameter(Federate& federate, const std::string& name,
                     const nb::object& kind_or_default) {
  const bool required = kind_or_default.is_type();
  const nb::handle kind = required ? nb::handle(kind_or_default) : kind_or_default.type();
  const auto read = [&]<typename T>(const T& /*tag*/) {
    const bool absent = !required && federate.Parameter(name, "") != federate.Parameter(name, "?");
    return absent ? kind_or_default : nb::cast(federate.Parameter<T>(name));
  };
  const auto is = [&](PyTypeObject& type) {
    return PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(kind.ptr()), &type) != 0;
  };
  if (is(PyBool_Type)) return read(false);
  if (is(PyLong_Type)) return read(int64_t{0});
  if (is(PyFloat_Type)) return read(0.0);
  if (is(PyUnicode_Type) || kind_or_default.is_none()) return read(std::string());
  throw nb::type_error(
      "a parameter is a bool, int, float or str; for a time, use time_parameter()");
}

void DefineLife(Binding& federate) {
  const Options defaults;
  federate
      .def(
          "__init__",
          [](Handle* self, const std::optional<Step>& step, std::optional<Time> lookahead,
             bool regulating, bool constrained, bool observer, const std::string& name,
             const std::string& federation, const std::string& services,
             const std::string& interface, const std::string& credential, Time connect_timeout,
             Time warn_after,
             const std::optional<nb::typed<nb::callable, nb::object(std::string)>>& log,
             size_t max_step_bytes, uint32_t max_microsteps) {
            new (self) Handle({.step = step ? ToStepSize(*step) : StepSize(),
                               .lookahead = lookahead,
                               .regulating = regulating,
                               .constrained = constrained,
                               .observer = observer,
                               .name = name,
                               .federation = federation,
                               .services = services,
                               .interface = interface,
                               .credential = credential,
                               .connect_timeout = connect_timeout,
                               .warn_after = warn_after,
                               .max_step_bytes = max_step_bytes,
                               .max_microsteps = max_microsteps},
                              log ? nb::object(*log) : nb::none());
          },
          "step"_a = nb::none(), nb::kw_only(), "lookahead"_a = nb::none(), "regulating"_a = true,
          "constrained"_a = true, "observer"_a = false, "name"_a = "", "federation"_a = "",
          "services"_a = "", "interface"_a = "", "credential"_a = "",
          "connect_timeout"_a = defaults.connect_timeout, "warn_after"_a = defaults.warn_after,
          "log"_a = nb::none(), "max_step_bytes"_a = defaults.max_step_bytes,
          "max_microsteps"_a = defaults.max_microsteps,
          R"(Takes a seat in the federation.

The run starts once every federate has made its first call to advance, poll or synchronize.
What it sends lands `lookahead` later, by default one step. One that is not `regulating` holds
nobody back, and one that is not `constrained` waits for nobody. An `observer` only listens.
`name` to `credential` default to the variables LRD_NAME and so on, which `lrd run` sets. A call
that has waited for `warn_after` says for whom, to `log` or to standard error.)")
      .def(
          "__enter__", [](const nb::object& self) { return self; },
          nb::sig("def __enter__(self) -> Federate"))
      .def(
          "__exit__",
          [](Handle& h, nb::handle, nb::handle exception, nb::handle) { h.Close(exception); },
          "kind"_a.none(), "exception"_a.none(), "traceback"_a.none(),
          "Resigns; or, if an exception is passing through, leaves as lost.")
      .def(
          "resign",
          [](Handle& h, Timeout timeout) {
            h.Wait([&](Federate& f) { f.Resign(OrForever(timeout)); });
          },
          "timeout"_a = nb::none(),
          "Leaves the run, once everything sent has arrived, and hands in the results.")
      .def("abandon", &Handle::Abandon, "reason"_a, "Leaves the run as lost.")
      .def(
          "cancel", [](Handle& h) { h.federate().Cancel(); },
          "Has the current wait, or else the next, raise CancelledError. Any thread may call it.");
}

void DefineTask(Binding& federate) {
  federate.def_prop_ro("name", [](Handle& h) { return h.federate().name(); })
      .def_prop_ro(
          "index", [](Handle& h) { return h.federate().index(); },
          "Its place, from 0, among the `count` copies of its entry.")
      .def_prop_ro("count", [](Handle& h) { return h.federate().count(); })
      .def_prop_ro(
          "incarnation", [](Handle& h) { return h.federate().incarnation(); },
          "1, or more if it has been restarted.")
      .def_prop_ro(
          "seed", [](Handle& h) { return h.federate().seed(); },
          "A seed of its own, from the run's seed and its name.")
      .def_prop_ro(
          "until", [](Handle& h) { return h.federate().until(); },
          "The last instant of the run, or FOREVER.")
      .def_prop_ro(
          "parameters", [](Handle& h) { return h.Use([](Federate& f) { return f.parameters(); }); },
          "All of them, as text.")
      .def(
          "time_parameter",
          [](Handle& h, const std::string& name, std::optional<Time> otherwise) {
            return h.Use([&](Federate& f) {
              return otherwise ? f.Parameter(name, *otherwise) : f.Parameter<Time>(name);
            });
          },
          "name"_a, "default"_a = nb::none(),
          "A parameter such as `20ms`, in seconds. With no default, it is required.")
      .def(
          "report",
          [](Handle& h, const nb::str& name, nb::handle value) {
            Outgoing result;
            result.Add(name, value);
            h.Use([&](Federate& f) { f.Report(result.fields()[0]); });
          },
          "name"_a, "value"_a, "Puts a number or a string in the run's summary.");
  const auto parameter = [](Handle& h, const std::string& name, const nb::object& kind) {
    return h.Use([&](Federate& f) { return Parameter(f, name, kind); });
  };
  federate
      .def("parameter", parameter, "name"_a, "kind"_a.none(),
           nb::sig("def parameter(self, name: str, kind: type[T], /) -> T"),
           "A parameter from the federation file. Give bool, int, float or str, or a default of "
           "that type.")
      .def("parameter", parameter, "name"_a, "kind"_a.none(),
           nb::sig("def parameter(self, name: str, default: None, /) -> str | None"))
      .def("parameter", parameter, "name"_a, "kind"_a.none(),
           nb::sig("def parameter(self, name: str, default: T, /) -> T"));
}

void DefineMessaging(Binding& federate) {
  federate
      .def(
          "publish",
          [](Handle& h, std::string_view name, Order order) {
            return PublishedClass{h.Use([&](Federate& f) { return f.Publish(name, order); })};
          },
          "class_name"_a, "order"_a = Order::kTimestamp,
          "Declares a class of objects or interactions that this federate sends.")
      .def(
          "subscribe", &Handle::Subscribe, "class_name"_a, "on_message"_a.none(),
          "on_remove"_a = nb::none(), nb::kw_only(), "region"_a = nb::none(),
          nb::sig("def subscribe(self, class_name: str, on_message: "
                  "collections.abc.Callable[[Message], object] | None, "
                  "on_remove: collections.abc.Callable[[Message], object] | None = None, *, "
                  "region: lrd.values.Region | None = None) -> None"),
          R"(`on_message` gets the other federates' interactions, discoveries and updates of the class.

Callbacks run on the caller's thread, inside the calls that advance, poll or synchronize.
With a `region`, such as {"x": (0, 10), "y": 4}, it gets only what overlaps that or has none. An
object is discovered when it enters, and `on_remove` is called when it leaves.)")
      .def(
          "move_region",
          [](Handle& h, std::string_view name, const Boxes& region) {
            h.Use([&](Federate& f) { f.MoveRegion(name, ToRegion(region)); });
          },
          "class_name"_a, "region"_a,
          "Gives a subscription a new region. This lands like a message.")
      .def(
          "has_class",
          [](Handle& h, std::string_view name) {
            return h.Use([&](Federate& f) { return f.HasClass(name); });
          },
          "class_name"_a, "Whether the run has an object model, with a class of that name.")
      .def(
          "unsubscribe",
          [](Handle& h, std::string_view name) {
            h.Use([&](Federate& f) { f.Unsubscribe(name); });
          },
          "class_name"_a,
          "Takes effect at once. The class's objects are forgotten, with no callback.")
      .def("on_departure", &Handle::OnDeparture, "callback"_a,
           nb::sig("def on_departure(self, callback: collections.abc.Callable[[Departure], "
                   "object]) -> None"),
           "Tells of each federate that resigns or is lost.")
      .def(
          "send",
          [](Handle& h, PublishedClass sent, const Values& values, const Boxes& region,
             std::optional<Time> at, Timeout timeout) {
            const Outgoing out(values, region);
            h.Send(OrForever(timeout), [&](Federate& f, Time t) {
              at ? f.SendAt(h.Snap(*at), sent.id, out.fields(), t)
                 : f.Send(sent.id, out.fields(), t);
            });
          },
          "interaction"_a, "values"_a = nb::none(), nb::kw_only(), "region"_a = nb::none(),
          "at"_a = nb::none(), "timeout"_a = nb::none(),
          R"(Sends an interaction, which lands at `earliest_send` unless `at` is later.

A value is a number, str, bytes, timedelta, protobuf message or NumPy array; and with an object
model, a dict, a list or Encoded bytes. `region` says where it happens. The call waits while a
subscriber has too much to read, and has not happened if it times out.)")
      .def(
          "register",
          [](Handle& h, PublishedClass kind, std::string_view name, const Values& values,
             const Boxes& region, Timeout timeout) {
            const Outgoing out(values, region);
            return h.Send(OrForever(timeout), [&](Federate& f, Time t) {
              return f.Register(kind.id, name, out.fields(), t);
            });
          },
          "object_class"_a, "name"_a = "", "values"_a = nb::none(), nb::kw_only(),
          "region"_a = nb::none(), "timeout"_a = nb::none(),
          "Makes an object, and returns its id. The name need be unique only within this federate.")
      .def(
          "update",
          [](Handle& h, ObjectId object, const Values& values, const Boxes& region,
             std::optional<Time> at, Timeout timeout) {
            const Outgoing out(values, region);
            h.Send(OrForever(timeout), [&](Federate& f, Time t) {
              at ? f.UpdateAt(h.Snap(*at), object, out.fields(), t)
                 : f.Update(object, out.fields(), t);
            });
          },
          "object"_a, "values"_a = nb::none(), nb::kw_only(), "region"_a = nb::none(),
          "at"_a = nb::none(), "timeout"_a = nb::none(),
          "Sends the attributes that have changed, or the new region, as send() does.")
      .def(
          "remove",
          [](Handle& h, ObjectId object, Timeout timeout) {
            h.Send(OrForever(timeout), [&](Federate& f, Time t) { f.Remove(object, t); });
          },
          "object"_a, nb::kw_only(), "timeout"_a = nb::none(),
          "Takes effect after the object's last update.");
}

void DefineOwning(Binding& federate) {
  const auto of_object = [](auto method) {
    return [method](Handle& h, ObjectId object, const Attributes& attributes) {
      h.Use([&](Federate& f) { (f.*method)(object, attributes); });
    };
  };
  const auto attributes = "attributes"_a.sig("()") = nb::tuple();
  federate
      .def("on_ownership", &Handle::OnOwnership, "callback"_a,
           nb::sig("def on_ownership(self, callback: collections.abc.Callable[[Ownership], "
                   "object]) -> None"),
           "Tells of offers, requests and transfers. To acquire, a federate needs this. Offers go "
           "to those who publish the class.")
      .def("offer", of_object(&Federate::Offer), "object"_a, attributes,
           "The first to ask gets the attributes; or with none, the whole object.")
      .def("acquire", of_object(&Federate::Acquire), "object"_a, attributes,
           "Asks their owner. If ACQUIRED does not follow, it has kept them, or another was first.")
      .def(
          "transfer",
          [](Handle& h, ObjectId object, std::string_view to, const Attributes& given) {
            h.Use([&](Federate& f) { f.Transfer(object, to, given); });
          },
          "object"_a, "to"_a, attributes,
          "Gives them at once to a federate that has asked for them, or back to the one that lent "
          "them.")
      .def(
          "owns",
          [](Handle& h, ObjectId object, std::string_view attribute) {
            return h.Use([&](Federate& f) { return f.Owns(object, attribute); });
          },
          "object"_a, "attribute"_a = "", "With no attribute: whether it holds the object.")
      .def(
          "request_values",
          [](Handle& h, ObjectId object) { h.Use([&](Federate& f) { f.RequestValues(object); }); },
          "object"_a,
          "Has the owners of a discovered object send this federate all of its values.");
}

void DefineSaving(Binding& federate) {
  federate
      .def("on_save", &Handle::OnSave, "save"_a, "restore"_a,
           nb::sig("def on_save(self, save: collections.abc.Callable[[], bytes], restore: "
                   "collections.abc.Callable[[bytes], object]) -> None"),
           R"(`save` returns the model's own state for a checkpoint, within an advance or a poll.

In a restored run, `restore` is called before this returns, and what is sent before the first
advance is dropped, having been sent already. So call this last of all that sets the model up.)")
      .def_prop_ro(
          "restored", [](Handle& h) { return h.Use([](Federate& f) { return f.restored(); }); },
          "Whether this federate goes on from a checkpoint.");
}

void DefineTime(Binding& federate) {
  const auto get = [](auto method) {
    return [method](Handle& h) { return h.Use([&](Federate& f) { return (f.*method)(); }); };
  };
  const auto wait = [](auto method) {
    return [method](Handle& h, Timeout t) {
      return h.Wait([&](Federate& f) { return (f.*method)(OrForever(t)); });
    };
  };
  const auto wait_for = [](auto method) {
    return [method](Handle& h, Time time, Timeout t) {
      return h.Wait([&](Federate& f) { return (f.*method)(h.Snap(time), OrForever(t)); });
    };
  };
  const auto set = [](auto method) {
    return
        [method](Handle& h, Time time) { h.Use([&](Federate& f) { (f.*method)(h.Snap(time)); }); };
  };
  const auto timeout = "timeout"_a = nb::none();
  const auto limit = "limit"_a = nb::none();
  federate
      .def(
          "steps",
          [](nb::pointer_and_handle<Handle> self, const std::optional<Step>& step,
             std::optional<Time> until) {
            if (step) self.p->SetStep(ToStepSize(*step));
            return Steps{nb::borrow(self.h), self.p->Snap(OrForever(until))};
          },
          "step"_a = nb::none(), nb::kw_only(), "until"_a = nb::none(),
          R"(Advances step by step, and gives the time of each, from the start to the end of the run.

`step` is in place of the constructor's. With `until`, it stops at the last step up to that time.)")
      .def("step", wait(&Federate::Step), timeout,
           "Goes to the next step; the first call goes to the start. False at the end of the run.")
      .def("advance_to", wait_for(&Federate::AdvanceTo), "time"_a, timeout,
           "False if that lies past the end of the run.")
      .def(
          "next_event",
          [](Handle& h, std::optional<Time> time, Timeout t) {
            return h.Wait(
                [&](Federate& f) { return f.NextEvent(h.Snap(OrForever(time)), OrForever(t)); });
          },
          limit, timeout,
          "Goes to the next message, or to `limit`. False at the end, or once nobody will send "
          "again.")
      .def("iterate", wait(&Federate::Iterate), timeout,
           "Goes to the next microstep with messages. False once all are done with this instant.")
      .def("request_step", get(&Federate::RequestStep),
           "The same without waiting: call poll() while `advancing`, and then look at `finished`.")
      .def("request_advance_to", set(&Federate::RequestAdvanceTo), "time"_a)
      .def(
          "request_next_event",
          [](Handle& h, std::optional<Time> time) {
            h.Use([&](Federate& f) { f.RequestNextEvent(h.Snap(OrForever(time))); });
          },
          limit)
      .def(
          "poll",
          [](Handle& h, Time time) { return h.Wait([&](Federate& f) { return f.Poll(time); }); },
          "wait"_a = Time(0),
          "Runs the callbacks that are due, and says how many. If there are none, waits up to "
          "`wait`.")
      .def("start", wait(&Federate::Start), timeout,
           "Waits for the start, which is at zero unless this federate has joined late.")
      .def(
          "synchronize",
          [](Handle& h, const std::string& label, Timeout t) {
            h.Wait([&](Federate& f) { f.Synchronize(label, OrForever(t)); });
          },
          "label"_a, timeout, "Waits until every federate has called this with the same label.")
      .def("sleep_until", wait_for(&Federate::SleepUntil), "time"_a, timeout,
           "Runs callbacks until `simulation_time` is there. False if the run ends first.")
      .def(
          "read_clock", [](Handle& h) { return h.federate().ReadClock(); },
          "The clock that the members share.")
      .def_prop_ro("pace", get(&Federate::pace), "How the run follows the wall clock.")
      .def_prop_ro("advancing", get(&Federate::advancing))
      .def_prop_ro("finished", get(&Federate::finished),
                   "Whether an advance has reached the end of the run.")
      .def_prop_ro("now", get(&Federate::now))
      .def_prop_ro("now_ns",
                   [](Handle& h) { return h.Use([](Federate& f) { return f.now().count(); }); })
      .def_prop_ro("microstep", get(&Federate::microstep))
      .def_prop_ro("earliest_send", get(&Federate::earliest_send))
      .def_prop_ro("simulation_time", get(&Federate::SimulationTime),
                   "How far the run has come, for a federate that does not advance.")
      .def_prop_rw("lookahead", get(&Federate::lookahead), set(&Federate::SetLookahead),
                   "A shorter one takes effect as time passes what the longer one had promised.");
}

void DefineSmallTypes(nb::module_& module) {
  module.attr("T") = nb::module_::import_("typing").attr("TypeVar")("T");
  nb::enum_<Order>(module, "Order")
      .value("TIMESTAMP", Order::kTimestamp,
             "At the receiver's grant, in the same order in every run.")
      .value("RECEIVE", Order::kReceive, "As soon as it arrives.")
      .value("BEST_EFFORT", Order::kBestEffort,
             "The same, but dropped if the sender would have to wait for room.");
  nb::class_<Pace>(module, "Pace")
      .def_ro("rate", &Pace::rate, "1 is real time, and 0 as fast as it can.")
      .def_ro("paused", &Pace::paused);
  const nb::class_<PublishedClass> published(module, "Class", "A class that a federate publishes.");
  nb::class_<Rate>(module, "Hertz",
                   "A step that falls so many times a second, without rounding error.")
      .def(nb::init<int64_t>(), "steps_per_second"_a);
  nb::enum_<ClockReading::State>(module, "ClockState")
      .value("ACQUIRING", ClockReading::State::kAcquiring)
      .value("LOCKED", ClockReading::State::kLocked)
      .value("HOLDOVER", ClockReading::State::kHoldover);
  nb::class_<ClockReading>(module, "ClockReading")
      .def_ro("time", &ClockReading::time, "Since the run's first beacon.")
      .def_ro("error_bound", &ClockReading::error_bound)
      .def_ro("state", &ClockReading::state);
  nb::class_<Steps>(module, "Steps", "What Federate.steps() returns.")
      .def(
          "__iter__", [](const nb::object& self) { return self; },
          nb::sig("def __iter__(self) -> Steps"))
      .def("__next__", [](Steps& steps) {
        Handle& handle = *nb::inst_ptr<Handle>(steps.federate);
        try {
          if (handle.Wait([&](Federate& f) { return f.next_step() <= steps.until && f.Step(); }))
            return handle.federate().now();
        } catch (nb::python_error& error) {
          // It would pass for the end of the run.
          if (error.matches(PyExc_StopIteration))
            nb::raise_from(error, PyExc_RuntimeError, "a callback raised StopIteration");
          throw;
        }
        throw nb::stop_iteration();
      });
}

}  // namespace
}  // namespace lrd::python

NB_MODULE(_core, module) {
  namespace python = lrd::python;
  // A federate that is still open at the end is closed by atexit, and not freed.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(python::Translate);
  python::DefineSmallTypes(module);
  python::DefineMessages(module);
  python::Binding federate(
      module, "Federate",
      "A member of a federation. Use it in a `with` statement, from one thread at a time.");
  python::DefineLife(federate);
  python::DefineTask(federate);
  python::DefineMessaging(federate);
  python::DefineOwning(federate);
  python::DefineSaving(federate);
  python::DefineTime(federate);
  nanobind::module_::import_("atexit").attr("register")(
      nanobind::cpp_function(python::Handle::CloseAll));
}
