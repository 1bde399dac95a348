#include "cli/follower.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/str_cat.h"
#include "proto/client.h"
#include "proto/groups.h"

namespace lrd::cli {

using std::chrono_literals::operator""ms;

constexpr Duration kTimeInterval = 500ms;
constexpr Duration kOutputInterval = 50ms;
constexpr Duration kCallTimeout = 1000ms;
// With so many unprinted, further lines wait at the services.
constexpr size_t kMostLines = 1 << 20;

Follower::Follower(rpc::Client* client, const v1::Group& group, bool owner,
                   const std::string& checkpoint, std::function<void()> wake)
    : client_(*client),
      id_(group.federation()),
      has_nodes_(std::ranges::any_of(group.seats(),
                                     [](const v1::Seat& s) { return !s.role().model().empty(); })),
      wake_(std::move(wake)) {
  cursor_.set_federation(id_);
  // A run that has ended is summed up before WatchTime() first asks.
  if (IsOver(group)) {
    news_.time = client_.Call(&rpc::Time::GetStatus, rpc::Ref(id_), Now() + kCallTimeout)
                     .value_or(v1::TimeStatus());
  }
  if (!checkpoint.empty()) {
    keeper_.emplace(client, checkpoint);
    threads_.emplace_back([this] {
      while (client_.SleepUntil(Now() + kOutputInterval)) KeepCheckpoint();
    });
  }
  threads_.emplace_back(&Follower::WatchGroup, this, group, owner);
  threads_.emplace_back(&Follower::WatchTime, this);
  if (!has_nodes_) return;
  threads_.emplace_back([this] {
    while (client_.SleepUntil(Now() + kOutputInterval)) ReadOutput();
  });
}

Follower::News Follower::TakeNews() {
  const std::lock_guard lock(mutex_);
  return std::exchange(news_, {});
}

void Follower::WatchGroup(v1::Group last, bool owner) {
  const auto publish = [&](const v1::Group& group) {
    const std::lock_guard lock(mutex_);
    news_.group = last = group;
    if (keeper_) newest_ = group;
    wake_();
    return true;
  };
  v1::WatchGroupRequest request;
  request.set_federation(id_);
  request.set_owner(owner);
  const absl::Status status = client_.Watch(&rpc::TaskGroups::Watch, request, publish);
  if (absl::IsCancelled(status) || IsOver(last)) return;
  last.set_phase(v1::Group::PHASE_FAILED);
  last.set_error(status.message());
  publish(v1::Group(last));
}

void Follower::WatchTime() {
  Instant answered = Now();
  for (v1::TimeStatus last; client_.SleepUntil(Now() + kTimeInterval);) {
    const auto status = client_.Call(&rpc::Time::GetStatus, rpc::Ref(id_), Now() + kCallTimeout);
    if (status.ok()) {
      last = *status;
      answered = Now();
    }
    const std::lock_guard lock(mutex_);
    news_.time = last;
    news_.trouble = Now() > answered + 3 * kCallTimeout ? status.status().message() : "";
  }
}

std::optional<Duration> Follower::KeepCheckpoint() {
  if (!keeper_) return std::nullopt;
  const std::lock_guard in_order(keeper_mutex_);
  std::unique_lock lock(mutex_);
  const v1::Group group = std::exchange(newest_, {});
  lock.unlock();
  if (const std::string trouble = keeper_->OnGroup(group); !trouble.empty()) {
    lock.lock();
    news_.lines.emplace_back().set_text(trouble);
  }
  return keeper_->time();
}

void Follower::ReadOutput() {
  const std::lock_guard in_order(output_mutex_);
  for (bool more = has_nodes_; more;) {
    auto output = client_.Call(&rpc::TaskGroups::ReadOutput, cursor_, Now() + kCallTimeout);
    if (!output.ok() || (output->lines().empty() && output->skipped() == 0)) return;
    cursor_.set_log(output->log());
    cursor_.set_next(output->next());
    const std::lock_guard lock(mutex_);
    if (output->skipped() > 0) {
      news_.lines.emplace_back().set_text(
          absl::StrCat(output->skipped(),
                       " lines of output are left out here: the services keep only the newest"));
    }
    std::ranges::move(*output->mutable_lines(), std::back_inserter(news_.lines));
    more = news_.lines.size() < kMostLines;
    wake_();
  }
}

}  // namespace lrd::cli
