// A scene's objects as text. The page asks only for the rows that it has on the screen.

#ifndef LRD_CLI_MONITOR_OBJECT_TABLE_H_
#define LRD_CLI_MONITOR_OBJECT_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "cli/json.h"
#include "cli/monitor/scene.h"

namespace lrd::monitor {

struct TableQuery {
  static constexpr size_t kMostRows = 200;
  // A table of several classes shows so many attributes.
  static constexpr size_t kMostSharedColumns = 16;

  std::string class_name;  // Empty for all.
  std::string search;      // Part of an object's name, class or owner, in any case.
  // "name", "class", "owner", "updated", or "." and an attribute. By default, as discovered.
  std::string sort;
  bool descending = false;
  size_t first = 0;
  size_t count = kMostRows;
};

// `total`, `first`, `attributes`, and `rows`, each with `serial`, `name`, `class`, `owner`,
// `updated_ns` and a text in `values` for each attribute.
cli::Json ListObjects(const Scene& scene, const TableQuery& query);

// The same of one object, with each field in `values` as a name and a text, and with `removed`.
// Null if it is not known.
cli::Json DescribeObject(const Scene& scene, uint32_t serial);

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_OBJECT_TABLE_H_
