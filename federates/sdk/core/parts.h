#ifndef LRD_FEDERATES_SDK_CORE_PARTS_H_
#define LRD_FEDERATES_SDK_CORE_PARTS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "federates/sdk/core/combiner.h"
#include "federates/sdk/core/inbox.h"
#include "federates/sdk/core/outbox.h"
#include "federates/sdk/core/pacer.h"
#include "federates/sdk/core/peer.h"
#include "federates/sdk/core/publisher.h"
#include "federates/sdk/core/record_writer.h"
#include "federates/sdk/core/subscriber.h"
#include "federates/sdk/core/time_keeper.h"
#include "multicast/transport.h"

namespace lrd::core {

struct Config {
  std::string name;
  uint32_t incarnation = 1;
  bool regulating = true;
  bool constrained = true;
  bool observer = false;
  Duration lookahead{0};
  size_t max_step_bytes = size_t{1} << 30;
  uint32_t max_microsteps = 100'000;
  // How much of one sender's events may wait for a later grant before the sender is slowed.
  size_t inbox_allowance = 1 << 20;
  // With this many regulators, promises are combined.
  int large_federation = 16;
};

// Whom a blocked call is waiting for. `why` completes the sentence "waiting for WHO ...".
struct Wait {
  std::vector<std::string> who;
  std::string why;
};

// The state of one member, which the engine and its helpers share.
struct Parts {
  explicit Parts(Config given);

  // Keeps the first failure. After one, the member is out of the run.
  void Fail(absl::Status status) { failure.Update(std::move(status)); }

  // Takes in an event from a peer: at once, or at its grant if it is in timestamp order.
  [[gnu::always_inline]] void Receive(Peer& peer, Delivery& delivery, std::string_view payload) {
    // Nothing happens at forever: nobody waits for it, so only some would see it.
    if (resigned || (delivery.tag.IsForever() && config.constrained)) return;
    delivery.member = peer.id;
    delivery.sender = peer.name;
    delivery.size = payload.size();
    if (!delivery.timestamped || !config.constrained) {
      Accept(delivery, payload);
      return;
    }
    Tag earliest = time.granted().Next();
    earliest.RaiseTo(peer.source->Last(delivery));
    if (delivery.tag < earliest) [[unlikely]] {
      delivery.tag = OnLateEvent(peer, delivery.tag, earliest);
    }
    inbox.Push(*peer.source, delivery, payload);
  }

  // Acts on an event whose turn has come.
  [[gnu::always_inline]] void Accept(const Delivery& delivery, std::string_view payload) {
    if (delivery.kind == Kind::kSubscribe || delivery.kind == Kind::kUnsubscribe) [[unlikely]] {
      return AcceptSubscription(delivery.Copy(), payload);
    }
    subscriber.Accept(delivery, payload);
  }

  // Writes the events that the promise has reached, and the promise if it is news or if `repeat`.
  void WritePromise(bool repeat = false);

  const Config config;
  MemberId self = 0;
  Instant now;
  bool resigned = false;
  bool said_goodbye = false;  // That waits while a loss is being settled.
  absl::Status failure;

  TimeKeeper time;
  Pacer pacer;
  RecordWriter writer;
  Publisher publisher;
  Outbox outbox;
  Inbox inbox;
  Subscriber subscriber;
  Peers peers;
  Combiner combiner{&time, &writer, &peers};
  std::optional<multicast::Transport> transport;  // From when the federation starts.

 private:
  void AcceptSubscription(Delivery delivery, std::string_view payload);
  // Returns the tag at which to deliver it.
  Tag OnLateEvent(const Peer& peer, Tag tag, Tag earliest);
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_PARTS_H_
