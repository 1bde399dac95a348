#include "services/task_group/output_log.h"

#include <algorithm>

#include "net/crypto.h"

namespace lrd::services {
namespace {

constexpr size_t kMostInAnAnswer = 4 << 20;

size_t SizeOf(const v1::Line& line) { return sizeof line + line.ByteSizeLong(); }

}  // namespace

OutputLog::OutputLog() : id_(net::Hash64({net::RandomBytes(8)})) {}

void OutputLog::Add(const v1::OutputReport& report) {
  uint64_t& serial = serials_[report.node()];
  if (report.serial() <= serial) return;
  serial = report.serial();
  for (const v1::Line& line : report.lines()) bytes_ += SizeOf(lines_.emplace_back(line));
  Trim(kMaxBytes);
}

void OutputLog::Trim(size_t bytes) {
  for (; bytes_ > bytes; lines_.pop_front()) {
    bytes_ -= SizeOf(lines_.front());
    ++dropped_;
  }
}

v1::Output OutputLog::Read(const v1::OutputRequest& request) const {
  const uint64_t wanted = request.log() == id_ ? request.next() : 0;
  uint64_t next = std::max(wanted, dropped_);
  v1::Output output;
  output.set_log(id_);
  output.set_skipped(next - wanted);
  for (size_t bytes = 0; next - dropped_ < lines_.size() && bytes < kMostInAnAnswer; ++next) {
    bytes += SizeOf(*output.add_lines() = lines_[next - dropped_]);
  }
  output.set_next(next);
  return output;
}

}  // namespace lrd::services
