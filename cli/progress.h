#ifndef LRD_CLI_PROGRESS_H_
#define LRD_CLI_PROGRESS_H_

#include <set>
#include <string>
#include <vector>

#include "proto/task_group.pb.h"
#include "proto/time.pb.h"

namespace lrd::cli {

std::string PhaseName(const v1::Group& group);

// Whether a member has missed several of its reports: it is stopped, cut off or gone.
bool IsStale(const v1::MemberReport& report);
// The same, where no suspension explains it.
bool IsSilent(const v1::Seat& seat, const v1::MemberReport& report);

// One line on how far a run has come, or on whom it waits for.
std::string DescribeProgress(const v1::Group& group, const v1::TimeStatus& status);

// Sentences on multicast that does not arrive, and on paths that are too narrow.
std::vector<std::string> DescribePaths(const std::vector<v1::MemberReport>& reports);

// Says what has happened in a run, once each.
class Narrator {
 public:
  std::vector<std::string> OnGroup(const v1::Group& group);
  std::vector<std::string> OnTime(const v1::TimeStatus& status);

 private:
  int roster_size_ = 0;
  std::string missing_;
  std::set<std::string> said_;
  std::vector<std::string> last_paths_;
};

}  // namespace lrd::cli

#endif  // LRD_CLI_PROGRESS_H_
