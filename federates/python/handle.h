#ifndef LRD_FEDERATES_PYTHON_HANDLE_H_
#define LRD_FEDERATES_PYTHON_HANDLE_H_

#include <nanobind/nanobind.h>

#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "lrd/federate.h"

namespace lrd::python {

namespace nb = nanobind;

// A federate as Python holds it. It sees to the GIL, signals, threads, and the end of the
// interpreter. Call it with the GIL.
class Handle {
 public:
  // `log` is a callable, or None.
  Handle(Options options, const nb::object& log);
  Handle(const Handle&) = delete;
  ~Handle();

  // Runs a call that does not wait.
  template <typename Function>
  auto Use(Function call) {
    const Turn turn(*this);
    return call(*federate_);
  }

  // Runs one that may, without the GIL. A signal's handler can end it, by raising.
  template <typename Function>
  auto Wait(Function call) {
    const Turn turn(*this);
    return Released([&] { return call(*federate_); });
  }

  // Runs `send(federate, timeout)`. Most sends need not wait, and giving up the GIL would let other
  // threads keep it for milliseconds.
  template <typename Function>
  auto Send(Time timeout, Function send) {
    const Turn turn(*this);
    try {
      return send(*federate_, Time(0));
    } catch (const Error& error) {
      if (error.code() != Error::Code::kTimedOut || timeout <= Time(0)) throw;
    }
    return Released([&] { return send(*federate_, timeout); });
  }

  void SetStep(StepSize step);
  // A float cannot say which side of a step such as 1/60 s it means. One that close to a step means
  // the step.
  Time Snap(Time time) const;

  // For what any thread may ask.
  Federate& federate() { return *federate_; }

  void Subscribe(const std::string& class_name, const nb::object& on_message,
                 const nb::object& on_remove, const nb::object& region);
  void OnDeparture(const nb::object& callback);
  void OnOwnership(const nb::object& callback);
  void OnSave(const nb::object& save, const nb::object& restore);

  // Resigns; or, after an exception other than a clean exit, leaves as lost.
  void Close(nb::handle exception);
  void Abandon(const std::string& reason);
  // For atexit.
  static void CloseAll();

 private:
  // Keeps other threads out.
  class Turn {
   public:
    explicit Turn(Handle& handle);
    ~Turn() { --handle_.depth_; }

   private:
    Handle& handle_;
  };

  // Taking the GIL while the interpreter ends would abort the process, so a daemon thread stops
  // here.
  struct ExitGuard {
    static void Pass();
    ~ExitGuard() { Pass(); }
  };

  template <typename Function>
  auto Released(Function call) {
    try {
      const nb::gil_scoped_release release;
      const ExitGuard guard;
      return call();
    } catch (const Error& error) {
      if (error.code() == Error::Code::kCancelled) RaisePending();
      throw;
    }
  }
  void RaisePending();

  template <typename Event>
  std::function<void(const Event&)> Wrap(const nb::object& callback);

  std::unique_ptr<Federate> federate_;
  // Held here and not in the SDK's functions, which are copied without the GIL.
  std::deque<nb::object> callbacks_;
  nb::object log_;
  // From a signal's handler or from the log, neither of which may throw into the SDK.
  std::exception_ptr pending_;
  const int forks_;  // A forked child must leave the federate alone.
  StepSize step_;
  std::thread::id user_;
  int depth_ = 0;
  bool abandoned_ = false;
  bool closed_ = false;
};

}  // namespace lrd::python

#endif  // LRD_FEDERATES_PYTHON_HANDLE_H_
