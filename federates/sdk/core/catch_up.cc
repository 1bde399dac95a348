#include "federates/sdk/core/catch_up.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "federates/sdk/core/fields.h"

namespace lrd::core {

void CatchUp::Add(const Delivery& delivery, std::string_view payload) {
  const std::pair key(delivery.subscription, delivery.object);
  if (delivery.kind == Kind::kDiscover) objects_[key] = {delivery, std::string(payload)};
  if (delivery.kind == Kind::kRemove || delivery.kind == Kind::kLeave) objects_.erase(key);
  if (const auto known = objects_.find(key);
      delivery.kind == Kind::kUpdate && known != objects_.end()) {
    known->second.discovery.member = delivery.member;
    MergeValues(payload, known->second.payload);
  }
}

void CatchUp::Finish(Tag start, net::ByteQueue& queue) {
  std::vector<Object*> ordered;
  ordered.reserve(objects_.size());
  for (auto& [key, object] : objects_) ordered.push_back(&object);
  std::ranges::stable_sort(ordered, {}, [](const Object* o) {
    return std::tie(*o->discovery.sender, o->discovery.count);
  });
  for (Object* object : ordered) {
    object->discovery.tag = start;
    object->discovery.size = object->payload.size();
    PushDelivery(queue, object->discovery, object->payload);
  }
}

}  // namespace lrd::core
