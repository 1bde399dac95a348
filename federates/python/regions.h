#ifndef LRD_FEDERATES_PYTHON_REGIONS_H_
#define LRD_FEDERATES_PYTHON_REGIONS_H_

// Regions as Python has them: {"x": (0, 10), "y": 4}, or a list of those.

#include <nanobind/nanobind.h>

#include "lrd/region.h"

namespace lrd::python {

namespace nb = nanobind;

Region ToRegion(nb::handle boxes);
// Always a list, with both bounds of each dimension.
nb::list ToPython(const Region& region);

}  // namespace lrd::python

#endif  // LRD_FEDERATES_PYTHON_REGIONS_H_
