// Regions, as they travel and as they are compared.

#ifndef LRD_FEDERATES_SDK_CORE_SHAPE_H_
#define LRD_FEDERATES_SDK_CORE_SHAPE_H_

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "lrd/region.h"
#include "net/bytes.h"

namespace lrd::core {

// Beside a box's count of dimensions: each has one bound, which is both.
inline constexpr uint8_t kIsPoint = 0x80;

// Passes each box's ranges to `on_range`, after a call of `on_box`.
void ReadRegion(std::string_view encoded, auto on_box, auto on_range) {
  for (net::ByteReader in(encoded); !in.empty();) {
    on_box();
    const auto head = in.Fixed<uint8_t>();
    for (int left = head & ~kIsPoint; left > 0 && in.ok(); --left) {
      Region::Range range{in.String(), in.Fixed<double>()};
      if ((head & kIsPoint) == 0) range.upper = in.Fixed<double>();
      on_range(range);
    }
  }
}

// A region whose dimensions have been given numbers. By default, everywhere.
class Shape {
 public:
  using Dimensions = absl::flat_hash_map<std::string, size_t>;

  Shape() : boxes_(1) {}
  // Adds to `dimensions` those that are new.
  Shape(std::string_view region, Dimensions& dimensions);

  bool Overlaps(const Shape& other) const {
    for (const Box& a : boxes_) {
      for (const Box& b : other.boxes_) {
        if (Overlap(a, b)) return true;
      }
    }
    return false;
  }

 private:
  struct Range {
    double lower = -std::numeric_limits<double>::infinity();
    double upper = std::numeric_limits<double>::infinity();
  };
  using Box = absl::InlinedVector<Range, 3>;

  static bool Overlap(const Box& a, const Box& b) {
    const Range* ours = a.data();
    const Range* theirs = b.data();
    bool apart = false;
    // With no branch, since each would be a toss-up.
    for (size_t i = std::min(a.size(), b.size()); i-- > 0;) {
      apart |= ours[i].upper < theirs[i].lower;
      apart |= theirs[i].upper < ours[i].lower;
    }
    return !apart;
  }

  absl::InlinedVector<Box, 1> boxes_;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_SHAPE_H_
