#ifndef LRD_MODEL_GREETING_H_
#define LRD_MODEL_GREETING_H_

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "net/time.h"

namespace lrd::model {

// How long a joiner's silence is excused. On one crowded host, every member's keys and memory for
// every other are made at the same time.
inline Duration TimeToGreet(int64_t members) {
  return std::min<Duration>(members * members * std::chrono::milliseconds(1),
                            std::chrono::minutes(2));
}

}  // namespace lrd::model

#endif  // LRD_MODEL_GREETING_H_
