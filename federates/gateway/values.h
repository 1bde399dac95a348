#ifndef LRD_FEDERATES_GATEWAY_VALUES_H_
#define LRD_FEDERATES_GATEWAY_VALUES_H_

// Between the SDK's types and the gateway's messages.

#include <vector>

#include "lrd/federate.h"
#include "proto/gateway.pb.h"

namespace lrd::gateway {

// These refer to their argument.
Field ToField(const v1::Value& value);
std::vector<Field> ToFields(const google::protobuf::RepeatedPtrField<v1::Value>& values);

v1::Answer ToAnswer(const Message& message);
v1::Answer ToAnswer(const Departure& departure);
v1::Answer SeatOf(const Federate& federate);

}  // namespace lrd::gateway

#endif  // LRD_FEDERATES_GATEWAY_VALUES_H_
