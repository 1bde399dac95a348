#ifndef LRD_CLI_MONITOR_ASSETS_H_
#define LRD_CLI_MONITOR_ASSETS_H_

#include <optional>
#include <string_view>

namespace lrd::monitor {

struct Asset {
  std::string_view type;  // For Content-Type.
  std::string_view contents;
};

// A file of page/, which the build has put in the binary.
std::optional<Asset> FindAsset(std::string_view name);

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_ASSETS_H_
