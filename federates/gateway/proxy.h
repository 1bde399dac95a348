#ifndef LRD_FEDERATES_GATEWAY_PROXY_H_
#define LRD_FEDERATES_GATEWAY_PROXY_H_

#include "federates/gateway/conversation.h"
#include "lrd/options.h"

namespace lrd::gateway {

// Runs a federate of the SDK on a client's behalf, and ends the conversation. `base` says where the
// services are.
void RunProxy(Conversation& conversation, const Options& base);

}  // namespace lrd::gateway

#endif  // LRD_FEDERATES_GATEWAY_PROXY_H_
