#ifndef LRD_CLI_EXPERIMENT_REPORT_H_
#define LRD_CLI_EXPERIMENT_REPORT_H_

#include "cli/experiment/design.h"
#include "cli/experiment/journal.h"
#include "cli/json.h"
#include "cli/runner.h"

namespace lrd::cli {

// A run's row in the journal.
Json RowOf(const RunRecord& record);
// Whether it finished, and lost no federate on the way.
bool IsClean(const Json& row);

// For each point, the count of each status, and the means over the clean runs. docs/experiments.md
// lists the keys.
Json Summarize(const Design& design, const Journal& journal);
std::string ReportText(const Json& summary);

}  // namespace lrd::cli

#endif  // LRD_CLI_EXPERIMENT_REPORT_H_
