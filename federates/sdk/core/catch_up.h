#ifndef LRD_FEDERATES_SDK_CORE_CATCH_UP_H_
#define LRD_FEDERATES_SDK_CORE_CATCH_UP_H_

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "federates/sdk/core/delivery.h"

namespace lrd::core {

// Boils what happened before a joiner's start down to one discovery for each object that is left,
// with its values at the start.
class CatchUp {
 public:
  void Add(const Delivery& delivery, std::string_view payload);
  // Appends the discoveries to `queue`, by sender and then in the order of their registration.
  void Finish(Tag start, net::ByteQueue& queue);

 private:
  struct Object {
    Delivery discovery;
    std::string payload;
  };

  std::map<std::pair<uint32_t, uint64_t>, Object> objects_;  // By subscription and id.
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_CATCH_UP_H_
