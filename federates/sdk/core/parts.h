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

namespace lrd::v1 {
class SavedEngine;
}

namespace lrd::core {

struct Config {
  std::string name;
  uint32_t incarnation = 1;
  bool regulating = true;
  bool constrained = true;
  bool observer = false;
  bool restarts = false;  // If it is lost, another incarnation follows.

  Duration lookahead{0};
  Duration checkpoint_every{0};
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
    if (delivery.kind >= Kind::kSubscribe && delivery.kind <= Kind::kOwnership) [[unlikely]] {
      return AcceptAnnouncement(delivery.Copy(), payload);
    }
    subscriber.Accept(delivery, payload);
  }

  // Writes the events that the promise has reached, and the promise if it is news or if `repeat`.
  void WritePromise(bool repeat = false);

  // While a checkpoint is taken, no event is written.
  void Freeze();
  void Thaw();
  void Save(v1::SavedEngine& saved) const;
  void Load(const v1::SavedEngine& saved);

  const Config config;
  MemberId self = 0;
  Instant now;
  bool resigned = false;
  bool said_goodbye = false;  // That waits while a loss is being settled.
  bool restored = false;
  bool frozen = false;
  uint64_t save_round = 0;  // The last that has ended.
  absl::Status failure;

  TimeKeeper time;
  Pacer pacer;
  RecordWriter writer;
  Publisher publisher;
  Outbox outbox;
  Inbox inbox;
  Peers peers;
  Subscriber subscriber;
  Combiner combiner{&time, &writer, &peers};
  std::optional<multicast::Transport> transport;  // From when the federation starts.

 private:
  void AcceptAnnouncement(Delivery delivery, std::string_view payload);
  void AcceptLentValues(const Delivery& delivery, const v1::Handover& told);
  void AcceptSubscription(Peer& peer, const Delivery& delivery, std::string_view payload);
  void LoopBack(const Event& event);
  // Null if it has gone.
  Peer* SenderOf(const Delivery& delivery);
  // Returns the tag at which to deliver it.
  Tag OnLateEvent(const Peer& peer, Tag tag, Tag earliest);

  net::ByteQueue deferred_;  // Announcements that came while it was frozen, and may need an answer.
  Inbox::Source* looped_back_ = nullptr;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_PARTS_H_
