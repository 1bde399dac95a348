#ifndef LRD_FEDERATES_SDK_DISPATCHER_H_
#define LRD_FEDERATES_SDK_DISPATCHER_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "federates/sdk/core/delivery.h"
#include "federates/sdk/driver.h"
#include "federates/sdk/schema.h"
#include "federates/sdk/trace.h"
#include "lrd/message.h"
#include "lrd/ownership.h"

namespace lrd::sdk {

// Runs the model's callbacks, on its own thread and without the driver's lock.
class Dispatcher {
 public:
  using Callback = std::function<void(const Message&)>;
  struct Handler {
    std::string class_name;
    const ClassSchema* schema = nullptr;
    Callback on_message;
    Callback on_remove;
  };

  // `schema` is null if the run has no object model.
  Dispatcher(std::optional<Trace> trace, const Schema* schema, Driver* driver)
      : driver_(*driver), schema_(schema), trace_(std::move(trace)) {}

  // The handler lasts as long as the dispatcher.
  Handler* Keep(Handler handler) { return &kept_.emplace_back(std::move(handler)); }
  // Frees its callbacks before the next batch: one of them may be running now.
  void Retire(Handler* handler) { retired_.push_back(handler); }
  // With null, the subscription's deliveries are dropped.
  void Route(uint32_t subscription, const Handler* handler);
  void set_on_departure(std::function<void(const Departure&)> callback) {
    on_departure_ = std::move(callback);
  }
  void set_on_ownership(std::function<void(const Ownership&)> callback) {
    on_ownership_ = std::move(callback);
  }

  // Where the engine's deliveries go. Empty once Dispatch() has returned.
  net::ByteQueue& batch() { return batch_; }

  // Runs the batch. If a callback throws, the next call carries on after it.
  void Dispatch(Time now);
  // Runs some other callback of the model's.
  void Call(absl::FunctionRef<void()> callback);
  bool is_dispatching() const { return dispatching_; }
  uint64_t dispatched() const { return dispatched_; }

  // Of the timestamped messages so far, if the run is traced.
  const std::optional<Trace>& trace() const { return trace_; }

 private:
  struct Notice {
    core::Ownership::Notice news;
    core::Delivery cause;
  };

  void OnMessage(const core::Delivery& delivery, std::string_view payload, Time now);
  void OnOther(const core::Delivery& delivery, std::string_view payload, Time now);
  void OnDeparture(const core::Delivery& delivery, std::string_view payload, Time now);
  void GiveNotices(Time now);
  void Record(const Message& message, uint64_t kind, std::string_view payload);

  Driver& driver_;
  const Schema* schema_;
  std::deque<Handler> kept_;
  std::vector<Handler*> retired_;
  std::vector<const Handler*> handlers_;  // By subscription.
  std::function<void(const Departure&)> on_departure_;
  std::function<void(const Ownership&)> on_ownership_;
  std::deque<Notice> notices_;
  net::ByteQueue batch_;
  size_t next_ = 0;  // In the batch.
  bool dispatching_ = false;
  uint64_t dispatched_ = 0;
  std::optional<Trace> trace_;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_DISPATCHER_H_
