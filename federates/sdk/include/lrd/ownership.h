#ifndef LRD_OWNERSHIP_H_
#define LRD_OWNERSHIP_H_

#include <string>
#include <string_view>
#include <vector>

#include "lrd/message.h"

namespace lrd {

// Some attributes of an object, by name. None stands for the object itself, with all that it has.
using Attributes = std::vector<std::string>;

// News of who owns an object. It lasts as long as the callback.
struct Ownership {
  enum class Kind {
    kOffered,    // By `other`, or left behind by it. The first to Acquire() them gets them.
    kRequested,  // By `other`. Answer with Transfer(), or keep them by doing nothing.
    kAcquired,   // From `other`. This federate updates them from now on.
    kDivested,   // To `other`, after an offer; or because `other` has removed the object, or gone.
  };

  Kind kind = Kind::kOffered;
  std::string_view other;
  Attributes attributes;
  // The object's id, name and class, and the time. With kAcquired, also its values and region.
  Message object;
};

}  // namespace lrd

#endif  // LRD_OWNERSHIP_H_
