#ifndef LRD_SERVICES_TASK_GROUP_OUTPUT_LOG_H_
#define LRD_SERVICES_TASK_GROUP_OUTPUT_LOG_H_

#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "proto/node.pb.h"

namespace lrd::services {

// The newest of what one group's federates have printed on their nodes.
class OutputLog {
 public:
  static constexpr size_t kMaxBytes = 16 << 20;

  OutputLog();

  void Add(const v1::OutputReport& report);
  v1::Output Read(const v1::OutputRequest& request) const;
  // Drops the oldest lines, down to so many bytes.
  void Trim(size_t bytes);

 private:
  uint64_t id_;
  std::map<std::string, uint64_t> serials_;  // By node.
  std::deque<v1::Line> lines_;
  uint64_t dropped_ = 0;
  size_t bytes_ = 0;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_TASK_GROUP_OUTPUT_LOG_H_
