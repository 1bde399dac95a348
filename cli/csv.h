#ifndef LRD_CLI_CSV_H_
#define LRD_CLI_CSV_H_

#include <optional>
#include <string>
#include <string_view>

#include "cli/json.h"

namespace lrd::cli {

// If the text is a finite number.
std::optional<double> AsNumber(std::string_view text);

// Quoted if need be. Text that a spreadsheet would take for a formula gets a ' before it. A list is
// written as JSON.
std::string CsvField(const Json& value);

}  // namespace lrd::cli

#endif  // LRD_CLI_CSV_H_
