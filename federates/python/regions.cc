#include "federates/python/regions.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>

#include "federates/python/values.h"

namespace lrd::python {
namespace {

[[noreturn]] void Refuse() {
  throw nb::type_error(R"(a region is a dict such as {"x": (0, 10), "y": 4}, or a list of those)");
}

Region ToBox(nb::handle mapping) {
  if (!IsMapping(mapping)) Refuse();
  const nb::dict dimensions = ToDict(mapping);
  Region::Box box;
  for (const auto [name, bounds] : dimensions) {
    Region::Range& range = box.emplace_back();
    if (!nb::try_cast(name, range.dimension)) Refuse();
    if (std::pair<double, double> ends; nb::try_cast(bounds, ends)) {
      std::tie(range.lower, range.upper) = ends;
    } else if (nb::try_cast(bounds, range.lower)) {
      range.upper = range.lower;
    } else {
      Refuse();
    }
  }
  return Region(box);
}

}  // namespace

Region ToRegion(nb::handle boxes) {
  if (!IsList(boxes)) return ToBox(boxes);
  Region region;
  for (const nb::handle box : boxes) region |= ToBox(box);
  return region;
}

nb::list ToPython(const Region& region) {
  nb::list boxes;
  for (const Region::Box& box : region.boxes()) {
    nb::dict dimensions;
    for (const auto& [name, lower, upper] : box)
      dimensions[ToText(name)] = nb::make_tuple(lower, upper);
    boxes.append(dimensions);
  }
  return boxes;
}

}  // namespace lrd::python
