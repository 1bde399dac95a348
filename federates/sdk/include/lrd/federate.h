// LRD's C++ SDK. It needs C++17, and only the standard library.
//
//   lrd::Federate federate(std::chrono::milliseconds(100));
//   const lrd::Class ping = federate.Publish("Ping");
//   federate.Subscribe("Ping", [](const lrd::Message& m) { Use(m.Get<double>("x")); });
//   while (federate.Step()) federate.Send(ping, {{"x", 1.5}});
//
// Use a Federate from one thread at a time; only Cancel() may be called from others. Callbacks run
// on that thread, inside the calls that advance, poll or synchronize. They may send and subscribe,
// but not make one of those calls.
//
// Every call throws lrd::Error. Every call that can block takes a timeout, in wall-clock time.

#ifndef LRD_FEDERATE_H_
#define LRD_FEDERATE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "lrd/error.h"
#include "lrd/message.h"
#include "lrd/options.h"
#include "lrd/ownership.h"
#include "lrd/parameter.h"
#include "lrd/region.h"
#include "lrd/time.h"
#include "lrd/values.h"

namespace lrd {

// A class of objects or interactions that this federate publishes.
enum class Class : std::uint32_t {};

enum class Order {
  // Delivered at the receiver's grant, in an order that is the same in every run.
  kTimestamp,
  // Delivered as soon as it arrives, in its sender's order.
  kReceive,
  // The same, but an update or interaction is dropped if the sender would have to wait for room.
  kBestEffort,
};

// How the run follows the wall clock.
struct Pace {
  double rate = 0;  // 1 is real time, and 0 as fast as it can.
  bool paused = false;
};

// The clock that the members of a run share.
struct ClockReading {
  enum class State { kAcquiring, kLocked, kHoldover };
  Time time{0};  // Since the run's first beacon.
  Time error_bound = kForever;
  State state = State::kAcquiring;
};

class LRD_API Federate {
 public:
  using Callback = std::function<void(const Message&)>;

  // Takes a seat in the federation. The run starts once every federate has declared its classes
  // and made its first call to advance, poll or synchronize.
  explicit Federate(const Options& options = {});
  explicit Federate(StepSize step);
  Federate(Federate&&) noexcept;
  Federate& operator=(Federate&&) noexcept;
  // Resigns. If an exception is passing through, the federate is reported as lost instead.
  ~Federate();

  // ---- The task.

  const std::string& name() const;
  // Its place, from 0, among the count() copies of its entry in the federation file.
  int index() const;
  int count() const;
  // 1, or more if it has been restarted.
  int incarnation() const;
  // A seed of its own, hashed from the run's seed and its name.
  std::uint64_t seed() const;
  // The last instant of the run, or kForever.
  Time until() const;

  // Whether the run has an object model, with a class of that name.
  bool HasClass(std::string_view class_name) const;

  // A parameter from the federation file, as a number, bool, Time or std::string.
  template <typename T>
  T Parameter(std::string_view name) const {
    return FindParameter(name, /*required=*/true)->As<T>();
  }
  template <typename T>
  ReadAs<T> Parameter(std::string_view name, const T& otherwise) const {
    const std::optional<ParameterText> text = FindParameter(name, /*required=*/false);
    return text ? text->As<ReadAs<T>>() : ReadAs<T>(otherwise);
  }

  // All of them, as text.
  std::map<std::string, std::string> parameters() const;

  // Puts a number or a string in the run's summary, in place of any earlier one of that name.
  template <typename T>
  void Report(std::string_view name, const T& value) {
    Report(Field(name, value));
  }
  void Report(const Field& result);

  // ---- Declaring. These may also be called after the start.

  // With an object model, a class is named by the end of its dotted path, and a subscriber gets its
  // subclasses too.

  // A federate that is not regulating cannot send in timestamp order. It gets receive order
  // instead, or best effort where the object model says so.
  Class Publish(std::string_view class_name, Order order = Order::kTimestamp);
  // `on_message` gets the other federates' interactions, discoveries and updates of the class.
  void Subscribe(std::string_view class_name, Callback on_message, Callback on_remove = {});
  // The same for what overlaps `region`, or was sent with no region. An object is discovered when
  // it enters, with its values as they are, and `on_remove` is called when it leaves.
  void Subscribe(std::string_view class_name, const Region& region, Callback on_message,
                 Callback on_remove = {});
  // Lands like a message. Each publisher goes by the new region once its grant has reached that.
  void MoveRegion(std::string_view class_name, const Region& region);
  // Takes effect at once. The class's objects are forgotten, with no callback.
  void Unsubscribe(std::string_view class_name);
  void OnDeparture(std::function<void(const Departure&)> callback);

  // ---- Sending. A message lands at earliest_send() unless it is given a later time. What is sent
  // before the start lands at the start. A send waits while a subscriber has too much to read, and
  // has not happened if it times out. A message holds up to 256 MiB.

  void Send(Class interaction, Fields values, Time timeout = kForever);
  void SendAt(Time time, Class interaction, Fields values, Time timeout = kForever);

  // The name need be unique only within this federate. Without one, objects are numbered.
  ObjectId Register(Class object_class, std::string_view name = {}, Fields values = {},
                    Time timeout = kForever);
  void Update(ObjectId object, Fields values, Time timeout = kForever);
  void UpdateAt(Time time, ObjectId object, Fields values, Time timeout = kForever);
  // Takes effect after the object's last update. Resigning removes all of a federate's objects,
  // unless it has `on_departure: offer`.
  void Remove(ObjectId object, Time timeout = kForever);

  // Has the owners of a discovered object send this federate an update with all of its values.
  void RequestValues(ObjectId object);

  // ---- Ownership. Whoever holds an object owns the attributes that it has not lent, and alone may
  // remove it. All of this needs the callback, and offers go to those who publish the class.

  void OnOwnership(std::function<void(const Ownership&)> callback);
  // The first to ask gets them. Until then they remain this federate's.
  void Offer(ObjectId object, const Attributes& attributes = {});
  // Asks their owner. If kAcquired does not follow, it has kept them, or another was first.
  void Acquire(ObjectId object, const Attributes& attributes = {});
  // Gives them at once to a federate that has asked for them, or back to the one that lent them.
  // An object can be given whole only while none of its attributes is lent.
  void Transfer(ObjectId object, std::string_view to, const Attributes& attributes = {});
  // With no attribute: whether it holds the object.
  bool Owns(ObjectId object, std::string_view attribute = {}) const;

  // ---- Checkpoints.

  // `save` returns the model's own state. It is called within an advance or a poll, and the run can
  // be saved only if all but the observers have one. In a restored run, `restore` is called before
  // this returns, and what is sent before the first advance is dropped, having been sent already.
  // So call this last of all that sets the model up, and begin the model's loop with the advance.
  void OnSave(std::function<std::string()> save,
              const std::function<void(std::string_view)>& restore);
  // Whether this federate goes on from a checkpoint.
  bool restored() const;

  // ---- Time. Each of these delivers every timestamped message up to the time that it grants.
  // Each returns false if what it asked for lies past the end of the run, and then stops there.

  // In place of Options::step. After the start, it can only be what it was.
  void SetStep(StepSize step);
  // Goes to the next step. The first call goes to the start.
  bool Step(Time timeout = kForever);
  bool AdvanceTo(Time time, Time timeout = kForever);
  // Goes to the next message, or to `limit` if none comes before. Also returns false once no
  // federate will ever send again.
  bool NextEvent(Time limit = kForever, Time timeout = kForever);
  // Goes to the next microstep of this instant that has messages. Returns false once all federates
  // are done with the instant.
  bool Iterate(Time timeout = kForever);

  // The same without waiting, for a program with a main loop of its own: call Poll() until
  // advancing() is false, and then look at finished(). Or wait with the matching call above.
  void RequestStep();
  void RequestAdvanceTo(Time time);
  void RequestNextEvent(Time limit = kForever);
  bool advancing() const;

  // Runs the callbacks that are due, and returns how many there were. If there are none, waits up
  // to `wait` for one, for a requested advance, or for the end of the run.
  std::size_t Poll(Time wait = Time(0));
  // Whether an advance has reached the end of the run. For a federate that is not regulating, also
  // whether all those that are have gone.
  bool finished() const;

  // Waits for the start, which is at zero unless this federate has joined late.
  void Start(Time timeout = kForever);
  // Waits until every federate has called this with the same label, as often as this one has. What
  // they sent before in receive order has then been delivered.
  void Synchronize(std::string_view label, Time timeout = kForever);

  Time now() const;
  std::uint32_t microstep() const;
  Time next_step() const;  // Where Step() would go.
  Time earliest_send() const;
  Time lookahead() const;
  // A shorter one takes effect as time passes what the longer one had promised.
  void SetLookahead(Time lookahead);

  // ---- Real time.

  Pace pace() const;
  ClockReading ReadClock() const;
  // The logical time that the run has come to: by the clock if it is paced, and otherwise as far as
  // the regulating federates are known to be. For federates that do not advance.
  Time SimulationTime() const;
  // Runs callbacks until SimulationTime() has reached `time`. Returns false if the run ends first.
  bool SleepUntil(Time time, Time timeout = kForever);

  // ---- Ending.

  // Leaves the run, once everything sent has arrived, and hands in the results.
  void Resign(Time timeout = kForever);
  // Leaves the run as lost. `reason` completes the sentence "NAME was lost: ...". Before
  // the first wait it has not joined, and a run that it was to join by hand goes on waiting.
  void Abandon(std::string_view reason);
  // Makes the current wait, or else the next one, throw kCancelled. Safe in a signal handler.
  void Cancel();

 private:
  struct Impl;

  std::optional<ParameterText> FindParameter(std::string_view name, bool required) const;

  std::unique_ptr<Impl> impl_;
};

}  // namespace lrd

#endif  // LRD_FEDERATE_H_
