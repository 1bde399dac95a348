#ifndef LRD_CLI_JSON_H_
#define LRD_CLI_JSON_H_

#include "absl/strings/str_format.h"
#include "nlohmann/json.hpp"

namespace lrd::cli {

using Json = nlohmann::ordered_json;

// On one line, and valid whatever bytes its strings hold.
inline void PrintJson(const Json& json) {
  absl::PrintF("%s\n", json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace lrd::cli

#endif  // LRD_CLI_JSON_H_
