// Parts of a space whose dimensions have names.

#ifndef LRD_REGION_H_
#define LRD_REGION_H_

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "lrd/error.h"

namespace lrd {

// A box, or several. A box reaches without end along each dimension that it does not name, and
// includes its edges.
//
//   lrd::Region point = {{"x", 3.0}, {"y", 4.0}};
//   lrd::Region square = {{"x", 0.0, 10.0}, {"y", 0.0, 10.0}};
//   lrd::Region both = point | square;
class LRD_API Region {
 public:
  struct Range {
    std::string_view dimension;
    double lower = 0;
    double upper = lower;
  };
  using Box = std::vector<Range>;

  // Nowhere.
  Region() = default;
  // These throw kInvalidArgument for a bound that is not a number, a lower bound above its upper, a
  // dimension that is named twice, or more than 64 dimensions.
  Region(std::initializer_list<Range> box) { Add(box.begin(), box.end()); }
  explicit Region(const Box& box) { Add(box.data(), box.data() + box.size()); }

  Region& operator|=(const Region& other) {
    encoded_ += other.encoded_;
    return *this;
  }
  friend Region operator|(Region a, const Region& b) { return a |= b; }

  // The names point into this region.
  std::vector<Box> boxes() const;
  std::string_view encoded() const { return encoded_; }

 private:
  friend struct Message;
  void Add(const Range* begin, const Range* end);

  std::string encoded_;
};

}  // namespace lrd

#endif  // LRD_REGION_H_
