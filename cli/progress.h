#ifndef LRD_CLI_PROGRESS_H_
#define LRD_CLI_PROGRESS_H_

#include <string>

#include "proto/task_group.pb.h"
#include "proto/time.pb.h"

namespace lrd::cli {

// Whether a member has missed several of its reports: it is stopped, cut off or gone.
bool IsSilent(const v1::MemberReport& report);

// One line on how far a run has come, or on whom it waits for.
std::string DescribeProgress(const v1::Group& group, const v1::TimeStatus& status);

}  // namespace lrd::cli

#endif  // LRD_CLI_PROGRESS_H_
