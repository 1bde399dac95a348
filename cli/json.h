#ifndef LRD_CLI_JSON_H_
#define LRD_CLI_JSON_H_

#include <string>

#include "absl/strings/str_format.h"
#include "nlohmann/json.hpp"

namespace lrd::cli {

using Json = nlohmann::ordered_json;

// On one line, and valid whatever bytes its strings hold.
inline std::string JsonText(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}
inline void PrintJson(const Json& json) { absl::PrintF("%s\n", JsonText(json)); }

}  // namespace lrd::cli

#endif  // LRD_CLI_JSON_H_
