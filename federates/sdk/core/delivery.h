#ifndef LRD_FEDERATES_SDK_CORE_DELIVERY_H_
#define LRD_FEDERATES_SDK_CORE_DELIVERY_H_

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "federates/sdk/core/records.h"
#include "net/byte_queue.h"

namespace lrd::core {

// A received event, as it waits in a queue, where its payload follows it.
//
// The payload of kSubscribe is a class name; of kDiscover and kRemove, it starts with the object's
// name; of kLost, it is a LossDetail.
struct Delivery {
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

inline void PushDelivery(net::ByteQueue& queue, const Delivery& delivery,
                         std::string_view payload) {
  net::ByteWriter out(queue.Reserve(sizeof delivery + payload.size()));
  out.Fixed(delivery);
  out.Bytes(payload);
  queue.Commit(out.size());
}

// Reads the delivery at the front of `queue`, and returns its payload.
inline std::string_view PeekDelivery(std::string_view queue, Delivery& delivery) {
  std::memcpy(&delivery, queue.begin(), sizeof delivery);
  return {queue.data() + sizeof delivery, delivery.size};
}

inline size_t QueuedSize(const Delivery& delivery) { return sizeof delivery + delivery.size; }

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_DELIVERY_H_
