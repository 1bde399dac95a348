#include "cli/monitor/assets.h"

#include <utility>

namespace lrd::monitor {
namespace {

using Entry = std::pair<std::string_view, std::string_view>;

constexpr Entry kFiles[] = {
#include "cli/monitor/page.inc"
};

constexpr Entry kTypes[] = {{".html", "text/html; charset=utf-8"},
                            {".css", "text/css; charset=utf-8"},
                            {".js", "text/javascript; charset=utf-8"},
                            {".svg", "image/svg+xml"}};

}  // namespace

std::optional<Asset> FindAsset(std::string_view name) {
  for (const auto& [file, contents] : kFiles) {
    for (const auto& [ending, type] : kTypes) {
      if (file == name && file.ends_with(ending)) return Asset{type, contents};
    }
  }
  return std::nullopt;
}

}  // namespace lrd::monitor
