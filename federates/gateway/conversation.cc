#include "federates/gateway/conversation.h"

#include <algorithm>
#include <utility>

namespace lrd::gateway {
namespace {

// Well below the 4 MiB that a gRPC client takes by default.
constexpr size_t kBatchBytes = 256 << 10;
constexpr size_t kMostBatches = 4;
constexpr size_t kMostCallBytes = 4 << 20;
constexpr size_t kMostBytesBeforeReply = 256 << 20;

bool IsUrgent(const v1::Call& call) {
  return call.at_once() || call.has_cancel() || call.has_saved();
}

}  // namespace

std::shared_ptr<Conversation> Conversation::Create() {
  auto conversation = std::make_shared<Conversation>();
  conversation->self_ = conversation;
  Lock lock(conversation->mutex_);
  conversation->MaybeRead(lock);
  return conversation;
}

void Conversation::SetInterrupt(std::function<void()> interrupt) {
  const Lock lock(mutex_);
  interrupt_ = std::move(interrupt);
}

std::optional<v1::Call> Conversation::Take() {
  Lock lock(mutex_);
  changed_.wait(lock, [&] { return !calls_.empty() || read_all_ || broken_; });
  if (calls_.empty() || broken_) return std::nullopt;
  auto [call, size] = std::move(calls_.front());
  calls_.pop_front();
  call_bytes_ -= size;
  if (IsUrgent(call)) --urgent_calls_;
  MaybeRead(lock);
  return std::move(call);
}

std::optional<v1::Call> Conversation::TakeUrgent() {
  Lock lock(mutex_);
  if (urgent_calls_ == 0) return std::nullopt;
  const auto found =
      std::ranges::find_if(calls_, [](const auto& entry) { return IsUrgent(entry.first); });
  auto [call, size] = std::move(*found);
  calls_.erase(found);
  call_bytes_ -= size;
  --urgent_calls_;
  MaybeRead(lock);
  return std::move(call);
}

bool Conversation::WaitForUrgent() {
  Lock lock(mutex_);
  reading_ahead_ = true;
  MaybeRead(lock);
  changed_.wait(lock, [&] { return urgent_calls_ > 0 || read_all_ || broken_ || IsFull(); });
  reading_ahead_ = false;
  return urgent_calls_ > 0 && !broken_;
}

bool Conversation::has_next() {
  const Lock lock(mutex_);
  return !calls_.empty();
}

void Conversation::Give(v1::Answer answer, size_t size, bool flush) {
  Lock lock(mutex_);
  changed_.wait(lock, [&] { return batches_.size() < kMostBatches || broken_; });
  if (broken_) return;
  if (batches_.empty() || last_batch_bytes_ + size > kBatchBytes) {
    batches_.emplace_back();
    last_batch_bytes_ = 0;
  }
  *batches_.back().add_answers() = std::move(answer);
  last_batch_bytes_ += size;
  flush_ |= flush;
  MaybeWrite(lock);
}

bool Conversation::WaitForRoom() {
  Lock lock(mutex_);
  changed_.wait(lock,
                [&] { return batches_.size() < kMostBatches || broken_ || urgent_calls_ > 0; });
  return batches_.size() < kMostBatches || broken_;
}

void Conversation::Flush() {
  Lock lock(mutex_);
  flush_ = !batches_.empty();
  MaybeWrite(lock);
}

void Conversation::Ping() {
  Lock lock(mutex_);
  if (is_writing_ || ending_) return;
  if (batches_.empty()) batches_.emplace_back();
  flush_ = true;
  MaybeWrite(lock);
}

void Conversation::End(grpc::Status status) {
  Lock lock(mutex_);
  if (!ending_) ending_ = std::move(status);
  flush_ = true;
  MaybeWrite(lock);
}

bool Conversation::IsFull() const {
  return call_bytes_ > (reading_ahead_ ? kMostBytesBeforeReply : kMostCallBytes);
}

// gRPC may run a reaction inside the call that causes it, so these call it without the lock.
void Conversation::MaybeRead(Lock& lock) {
  if (is_reading_ || read_all_ || ending_ || IsFull()) return;
  is_reading_ = true;
  ++starting_;
  lock.unlock();
  StartRead(&reading_);
  lock.lock();
  --starting_;
  if (ending_) MaybeWrite(lock);
}

void Conversation::MaybeWrite(Lock& lock) {
  if (!is_writing_ && !broken_ && !batches_.empty() && (flush_ || batches_.size() > 1)) {
    writing_ = std::move(batches_.front());
    batches_.pop_front();
    flush_ &= !batches_.empty();
    if (batches_.empty()) last_batch_bytes_ = 0;
    is_writing_ = true;
    ++starting_;
    changed_.notify_all();
    lock.unlock();
    StartWrite(&writing_);
    lock.lock();
    --starting_;
  }
  if (!ending_ || starting_ > 0 || (!broken_ && (is_writing_ || !batches_.empty())) ||
      std::exchange(finished_, true))
    return;
  lock.unlock();
  Finish(*ending_);
  lock.lock();
}

void Conversation::Break(Lock& lock) {
  broken_ = true;
  if (!ending_) ending_ = grpc::Status::CANCELLED;
  if (interrupt_) interrupt_();
  changed_.notify_all();
  MaybeWrite(lock);
}

void Conversation::OnReadDone(bool ok) {
  Lock lock(mutex_);
  is_reading_ = false;
  read_all_ = !ok;
  const size_t urgent_before = urgent_calls_;
  for (int i = 0; ok && i < reading_.calls_size(); ++i) {
    v1::Call& call = *reading_.mutable_calls(i);
    const size_t size = sizeof call + call.ByteSizeLong();
    if (IsUrgent(call)) ++urgent_calls_;
    call_bytes_ += size;
    calls_.emplace_back(std::move(call), size);
  }
  if (urgent_calls_ > urgent_before && interrupt_) interrupt_();
  changed_.notify_all();
  MaybeRead(lock);
}

void Conversation::OnWriteDone(bool ok) {
  Lock lock(mutex_);
  is_writing_ = false;
  return ok ? MaybeWrite(lock) : Break(lock);
}

void Conversation::OnCancel() {
  Lock lock(mutex_);
  Break(lock);
}

void Conversation::OnDone() { const auto last_use = std::move(self_); }

}  // namespace lrd::gateway
