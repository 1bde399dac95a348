#include "multicast/receive_stream.h"

#include <algorithm>
#include <chrono>
#include <cstring>

namespace lrd::multicast {
namespace {

constexpr Duration kMaxRetryInterval = std::chrono::milliseconds(40);

}  // namespace

void ReceiveStream::OnBytes(uint64_t position, std::string_view bytes) {
  if (position == end_ && position + bytes.size() <= limit_) [[likely]] {
    buffer_.Append(bytes);
    end_ += bytes.size();
    return;
  }
  OnEnd(position + bytes.size());
  const Range fresh{std::max(position, held()), std::min(position + bytes.size(), end_)};
  if (fresh.begin >= fresh.end) return;
  std::memcpy(buffer_.data() + (fresh.begin - base_), bytes.data() + (fresh.begin - position),
              fresh.end - fresh.begin);
  Fill(fresh);
}

void ReceiveStream::OnEnd(uint64_t end) {
  end = std::min(end, limit_);
  if (end <= end_) return;
  gaps_.push_back({.range = {end_, end}});
  Reserve(end - end_);
  Commit(end - end_);
}

void ReceiveStream::Fill(Range filled) {
  auto gap = std::ranges::partition_point(
      gaps_, [&](const Gap& other) { return other.range.end <= filled.begin; });
  while (gap != gaps_.end() && gap->range.begin < filled.end) {
    if (gap->range.begin < filled.begin) {
      Gap before = *gap;
      before.range.end = gap->range.begin = filled.begin;
      gap = gaps_.insert(gap, before) + 1;
    }
    if (gap->range.end > filled.end) {
      gap->range.begin = filled.end;
      gap->tries = std::min(gap->tries, 1);  // Its repair is getting through.
      return;
    }
    gap = gaps_.erase(gap);
  }
}

void ReceiveStream::OnStable(uint64_t stable) {
  if (stable <= stable_) return;
  stable_ = stable;
  Trim();
}

void ReceiveStream::OnRead(size_t size) {
  read_ += size;
  if (base_ < stable_) Trim();
}

void ReceiveStream::Trim() {
  const uint64_t keep_from = std::min(read_, stable_);
  buffer_.PopFront(keep_from - base_);
  base_ = keep_from;
}

std::string_view ReceiveStream::Kept(Range& range) const {
  range.begin = std::clamp(range.begin, base_, held());
  const uint64_t end = std::clamp(range.end, range.begin, held());
  return buffer_.view().substr(range.begin - base_, end - range.begin);
}

void ReceiveStream::Allow(uint64_t limit) { limit_ = std::max(limit_, limit); }

void ReceiveStream::Freeze() {
  limit_ = end_ = held();
  gaps_.clear();
  buffer_.Truncate(end_ - base_);
}

std::vector<Range> ReceiveStream::TakeDueGaps(Instant now, Duration timeout) {
  std::vector<Range> due;
  for (Gap& gap : gaps_) {
    if (gap.due > now) continue;
    if (due.size() == AckFrame::kMaxRanges) break;
    due.push_back(gap.range);
    gap.due = now + std::max(timeout, std::min(timeout * (1 << gap.tries), kMaxRetryInterval));
    gap.tries = std::min(gap.tries + 1, 16);
  }
  return due;
}

Instant ReceiveStream::NextGapTime() const {
  return gaps_.empty() ? kNever : std::ranges::min(gaps_, {}, &Gap::due).due;
}

}  // namespace lrd::multicast
