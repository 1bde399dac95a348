#ifndef LRD_FEDERATES_SDK_CORE_DELIVERY_H_
#define LRD_FEDERATES_SDK_CORE_DELIVERY_H_

#include <cstdint>
#include <new>
#include <string>
#include <string_view>

#include "federates/sdk/core/records.h"
#include "net/byte_queue.h"

namespace lrd::core {

// A received event, as it waits in a queue, where its payload follows it.
//
// The payload of kSubscribe and kMoveRegion is a v1::Subscription; of kOwnership, a v1::Handover;
// of kDiscover, kRemove and kLeave, it starts with the object's name; of kLost, it is a LossDetail.
struct Delivery {
  // Field by field. A plain copy of one that was just made waits for each of its small stores, and
  // that would be a quarter of a subscriber's time.
  [[gnu::always_inline]] Delivery Copy() const {
    return {kind,         timestamped, channel, member,
            subscription, size,        sender,  {tag.time, tag.microstep},
            count,        object,      sent};
  }

  Kind kind = Kind::kInteraction;
  bool timestamped = false;
  Channel channel = 0;
  MemberId member = 0;
  // For a message, the receiver's subscription. For kSubscribe and kUnsubscribe, the sender's.
  uint32_t subscription = 0;
  uint32_t size = 0;
  const std::string* sender = nullptr;  // Lasts as long as the engine.
  Tag tag;
  uint64_t count = 0;
  uint64_t object = 0;
  Duration sent{0};
};

struct LossDetail {
  Tag complete_before;  // Every event that it sent for an earlier tag is delivered.
  bool restarting = false;
  bool started =
      true;  // If not, the model is not told, because some survivors may not have met it.
};

// With padding, so that the next one is aligned and can be used where it lies.
inline size_t QueuedSize(const Delivery& delivery) {
  return sizeof delivery + ((delivery.size + 7) & ~size_t{7});
}

[[gnu::always_inline]] inline void PushDelivery(net::ByteQueue& queue, const Delivery& delivery,
                                                std::string_view payload) {
  char* place = queue.Reserve(QueuedSize(delivery));
  queue.Commit(QueuedSize(delivery));
  new (place) Delivery(delivery.Copy());
  net::ByteWriter(place + sizeof delivery).Bytes(payload);
}

// The delivery at the front of `queue`, and the payload of one that lies in a queue.
inline const Delivery& FirstDelivery(std::string_view queue) {
  return *reinterpret_cast<const Delivery*>(queue.begin());
}
inline std::string_view PayloadOf(const Delivery& queued) {
  return {reinterpret_cast<const char*>(&queued + 1), queued.size};
}

// Visits the deliveries from `next` on. That has passed each before it is visited, so if `visit`
// throws, another call carries on.
void VisitDeliveries(const net::ByteQueue& queue, size_t& next, auto visit) {
  while (next < queue.size()) {
    const Delivery& delivery = FirstDelivery(queue.view().substr(next));
    next += QueuedSize(delivery);
    visit(delivery, PayloadOf(delivery));
  }
}

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_DELIVERY_H_
