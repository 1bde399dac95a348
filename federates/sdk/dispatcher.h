#ifndef LRD_FEDERATES_SDK_DISPATCHER_H_
#define LRD_FEDERATES_SDK_DISPATCHER_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "clock/compounded_clock.h"
#include "federates/sdk/core/delivery.h"
#include "lrd/message.h"
#include "net/crypto.h"

namespace lrd::sdk {

// Runs the model's callbacks, on its own thread and without the driver's lock.
class Dispatcher {
 public:
  using Callback = std::function<void(const Message&)>;

  Dispatcher(bool trace, const clock::CompoundedClock* clock) : clock_(*clock) {
    if (trace) trace_.emplace();
  }

  // Subscriptions come in the order of their ids.
  void Add(std::string class_name, Callback on_message, Callback on_remove);
  void Remove(uint32_t subscription) { handlers_[subscription - 1].active = false; }
  void set_on_departure(std::function<void(const Departure&)> callback) {
    on_departure_ = std::move(callback);
  }

  // Where the engine's deliveries go. Empty once Dispatch() has returned.
  net::ByteQueue& batch() { return batch_; }

  // Runs the batch. If a callback throws, the next call carries on after it.
  void Dispatch(Time now);
  bool is_dispatching() const { return dispatching_; }
  uint64_t dispatched() const { return dispatched_; }

  // A hash of the timestamped messages so far, if the run is traced.
  std::string Trace() const { return trace_ ? trace_->Bytes() : ""; }

 private:
  struct Handler {
    std::string class_name;
    Callback on_message;
    Callback on_remove;
    bool active = true;
  };

  void OnMessage(const core::Delivery& delivery, std::string_view payload, Time now);
  void OnDeparture(const core::Delivery& delivery, std::string_view payload, Time now);

  const clock::CompoundedClock& clock_;
  std::deque<Handler> handlers_;  // A deque, because a callback may add one while it runs.
  std::function<void(const Departure&)> on_departure_;
  net::ByteQueue batch_;
  size_t next_ = 0;  // In the batch.
  bool dispatching_ = false;
  uint64_t dispatched_ = 0;
  std::optional<net::Digest> trace_;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_DISPATCHER_H_
