// The core's types as protobuf messages.

#ifndef LRD_FEDERATES_SDK_CORE_PROTOS_H_
#define LRD_FEDERATES_SDK_CORE_PROTOS_H_

#include <optional>
#include <string>
#include <string_view>

#include "federates/sdk/core/delivery.h"
#include "proto/saved.pb.h"

namespace lrd::core {

Tag FromProto(const v1::Tag& tag);
v1::Tag ToProto(const Tag& tag);

v1::SavedEvent ToProto(const Event& event, std::string_view payload);
v1::SavedEvent ToProto(const Delivery& delivery, std::string_view payload);
// These point into `saved`. A saved delivery is from no member: only its sender's name holds.
Event EventOf(const v1::SavedEvent& saved);
Delivery DeliveryOf(const v1::SavedEvent& saved, const std::string* sender);

// Of a subscription, as it is sent or saved.
std::optional<std::string> RegionOf(const auto& subscription) {
  return subscription.has_region() ? std::optional(subscription.region()) : std::nullopt;
}

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_PROTOS_H_
