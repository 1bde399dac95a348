#include "federates/sdk/core/shape.h"

namespace lrd::core {

Shape::Shape(std::string_view region, Dimensions& dimensions) {
  ReadRegion(
      region, [&] { boxes_.emplace_back(); },
      [&](const Region::Range& range) {
        const size_t index =
            dimensions.try_emplace(range.dimension, dimensions.size()).first->second;
        Box& box = boxes_.back();
        if (index >= box.size()) box.resize(index + 1);
        box[index] = {range.lower, range.upper};
      });
}

}  // namespace lrd::core
