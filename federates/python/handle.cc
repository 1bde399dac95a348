#include "federates/python/handle.h"

#include <nanobind/stl/string.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <set>
#include <utility>

#include "federates/python/messages.h"
#include "federates/python/regions.h"
#include "federates/python/values.h"

namespace lrd::python {
namespace {

// Guarded by the GIL.
std::set<Handle*>& OpenHandles() {
  static auto* const handles = new std::set<Handle*>;
  return *handles;
}

std::atomic<std::thread::id> exiting_thread;

// How many forks lie between the first process and this one.
int Forks() {
  static int forks = 0;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks;
}

bool IsCleanExit(nb::handle exception) {
  if (exception.is_none()) return true;
  if (PyErr_GivenExceptionMatches(exception.ptr(), PyExc_SystemExit) == 0) return false;
  const nb::object code = exception.attr("code");
  return code.is_none() || code.equal(nb::int_(0));
}

void CheckCallback(nb::handle callback) {
  if (PyCallable_Check(callback.ptr()) == 0) throw nb::type_error("a callback must be callable");
  if (nb::module_::import_("inspect").attr("iscoroutinefunction")(callback).is(nb::bool_(true))) {
    throw nb::type_error("a callback cannot be async, since nothing would await it");
  }
}

}  // namespace

void Handle::ExitGuard::Pass() {
  const std::thread::id exiting = exiting_thread;
  while (exiting != std::thread::id() && exiting != std::this_thread::get_id()) pause();
}

Handle::Turn::Turn(Handle& handle) : handle_(handle) {
  if (handle.forks_ != Forks()) {
    throw Error(Error::Code::kWrongState,
                "this federate belongs to the process from which this one was forked");
  }
  if (handle.depth_ > 0 && handle.user_ != std::this_thread::get_id()) {
    throw Error(Error::Code::kWrongState,
                "another thread is in a call on this federate; only cancel() is allowed meanwhile");
  }
  handle.RaisePending();
  handle.user_ = std::this_thread::get_id();
  ++handle.depth_;
}

Handle::Handle(Options options, const nb::object& log)
    : log_(log), forks_(Forks()), step_(options.step) {
  options.interrupted = [this] {
    ExitGuard::Pass();
    const nb::gil_scoped_acquire gil;
    if (!pending_ && PyErr_CheckSignals() != 0)
      pending_ = std::make_exception_ptr(nb::python_error());
    return pending_ != nullptr;
  };
  if (!log.is_none()) {
    options.log = [this](const std::string& line) {
      ExitGuard::Pass();
      const nb::gil_scoped_acquire gil;
      try {
        log_(ToText(line));
      } catch (const nb::python_error&) {
        pending_ = std::current_exception();
      }
    };
  }
  federate_ = Released([&] { return std::make_unique<Federate>(options); });
  OpenHandles().insert(this);
}

void Handle::SetStep(StepSize step) {
  Use([&](Federate& f) { f.SetStep(step); });
  step_ = step;
}

Time Handle::Snap(Time time) const {
  if (step_.parts == 1 || time == kForever || time < Time(0)) return time;
  const __int128 length = step_.length.count();
  const __int128 nearest = (time.count() * __int128{step_.parts} + length / 2) / length;
  const Time step(static_cast<int64_t>(nearest * length / step_.parts));
  return abs(step - time) <= Time(2) ? step : time;
}

void Handle::RaisePending() {
  if (pending_) std::rethrow_exception(std::exchange(pending_, nullptr));
}

Handle::~Handle() {
  OpenHandles().erase(this);
  if (forks_ != Forks()) {
    [[maybe_unused]] const Federate* const parents = federate_.release();
    return;
  }
  const bool unwinding = PyErr_Occurred() != nullptr;
  const nb::error_scope pending;
  const nb::gil_scoped_release release;
  if (unwinding) {
    federate_->Abandon("an exception ended it");
  } else if (gettid() != getpid() && !federate_->finished()) {
    // An exception that ends a thread is gone by now, and leaves no exit status either.
    federate_->Abandon("a thread dropped it in mid-run; use `with`, or call resign()");
  }
  federate_.reset();
}

template <typename Event>
std::function<void(const Event&)> Handle::Wrap(const nb::object& callback) {
  if (callback.is_none()) return {};
  CheckCallback(callback);
  return [&kept = callbacks_.emplace_back(callback)](const Event& event) {
    ExitGuard::Pass();
    const nb::gil_scoped_acquire gil;
    if (kept.is_valid()) Deliver(nb::object(kept), event);
  };
}

void Handle::Subscribe(const std::string& class_name, const nb::object& on_message,
                       const nb::object& on_remove, const nb::object& region) {
  Use([&](Federate& f) {
    region.is_none() ? f.Subscribe(class_name, Wrap<Message>(on_message), Wrap<Message>(on_remove))
                     : f.Subscribe(class_name, ToRegion(region), Wrap<Message>(on_message),
                                   Wrap<Message>(on_remove));
  });
}

void Handle::OnDeparture(const nb::object& callback) {
  Use([&](Federate& f) { f.OnDeparture(Wrap<Departure>(callback)); });
}

void Handle::OnOwnership(const nb::object& callback) {
  Use([&](Federate& f) { f.OnOwnership(Wrap<Ownership>(callback)); });
}

void Handle::OnSave(const nb::object& save, const nb::object& restore) {
  CheckCallback(save);
  CheckCallback(restore);
  Use([&](Federate& f) {
    f.OnSave(
        [&kept = callbacks_.emplace_back(save)] {
          ExitGuard::Pass();
          const nb::gil_scoped_acquire gil;
          if (!kept.is_valid()) throw Error(Error::Code::kWrongState, "this federate is closed");
          const nb::object state = kept();
          if (PyObject_CheckBuffer(state.ptr()) == 0)
            throw nb::type_error("save must return bytes");
          const nb::bytes bytes(state);
          return std::string(bytes.c_str(), bytes.size());
        },
        [&](std::string_view state) { restore(nb::bytes(state.data(), state.size())); });
  });
}

void Handle::Close(nb::handle exception) {
  if (std::exchange(closed_, true) || forks_ != Forks()) return;
  const auto finish = [&](const std::string& reason) {
    Released([&] { federate_->Abandon(reason); });
    // They mostly refer to this federate, which would then never be freed.
    for (nb::object& callback : callbacks_) callback.reset();
  };
  if (!IsCleanExit(exception)) {
    return finish(nb::cast<std::string>(nb::str("it raised {!r}").format(exception)));
  }
  try {
    if (!abandoned_) Wait([](Federate& f) { f.Resign(); });
  } catch (...) {
    finish("it gave up while leaving");
    throw;
  }
  finish("");
}

void Handle::Abandon(const std::string& reason) {
  Wait([&](Federate& f) { f.Abandon(reason); });
  abandoned_ = true;
}

void Handle::CloseAll() {
  // Python sets this for an exception that has ended the program.
  const nb::object exception = nb::getattr(nb::module_::import_("sys"), "last_value", nb::none());
  const bool interactive = nb::hasattr(nb::module_::import_("sys"), "ps1");
  // A thread that is in a call may be about to take the GIL, and is given the chance.
  exiting_thread = std::this_thread::get_id();
  if (std::ranges::any_of(OpenHandles(), [](const Handle* h) { return h->depth_ > 0; })) {
    const nb::gil_scoped_release release;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  while (!OpenHandles().empty()) {
    Handle* const handle = OpenHandles().extract(OpenHandles().begin()).value();
    const nb::object alive = nb::find(handle);
    if (handle->depth_ == 0) handle->Close(interactive ? nb::none() : exception);
  }
}

}  // namespace lrd::python
