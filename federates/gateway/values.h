#ifndef LRD_FEDERATES_GATEWAY_VALUES_H_
#define LRD_FEDERATES_GATEWAY_VALUES_H_

// Between the SDK's types and the gateway's messages.

#include <vector>

#include "lrd/federate.h"
#include "proto/gateway.pb.h"

namespace lrd::gateway {

Region ToRegion(const v1::Region& region);

// It refers to its argument.
Field ToField(const v1::Value& value);

// The values and the region of a call that sends. They refer to the call.
class CallFields {
 public:
  template <typename Call>
  explicit CallFields(const Call& call) {
    fields_.reserve(call.values_size() + 1);
    if (call.has_region()) fields_.emplace_back(region_ = ToRegion(call.region()));
    for (const v1::Value& value : call.values()) fields_.push_back(ToField(value));
  }
  CallFields(const CallFields&) = delete;

  Fields fields() const { return fields_; }

 private:
  Region region_;
  std::vector<Field> fields_;
};

v1::Answer ToAnswer(const Message& message);
v1::Answer ToAnswer(const Departure& departure);
v1::Answer ToAnswer(const Ownership& ownership);
v1::Answer SeatOf(const Federate& federate);

}  // namespace lrd::gateway

#endif  // LRD_FEDERATES_GATEWAY_VALUES_H_
