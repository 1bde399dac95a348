#ifndef LRD_FEDERATES_GATEWAY_CONVERSATION_H_
#define LRD_FEDERATES_GATEWAY_CONVERSATION_H_

#include <grpcpp/support/server_callback.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "proto/gateway.pb.h"

namespace lrd::gateway {

// One client's stream, as two bounded queues between gRPC's threads and the federate's. Answers
// that are given while a write is under way share the next.
class Conversation : public grpc::ServerBidiReactor<v1::Calls, v1::Answers> {
 public:
  // gRPC keeps it too, for as long as it needs it.
  static std::shared_ptr<Conversation> Create();

  // `interrupt` is called, on any thread, when there is an urgent call or the client has gone.
  void SetInterrupt(std::function<void()> interrupt);

  // Waits for the next call. Empty once the client has gone or has no more to say.
  std::optional<v1::Call> Take();
  // The next call that is not to wait its turn.
  std::optional<v1::Call> TakeUrgent();
  // Waits until there is one, reading on past the calls that are before it. Returns false once the
  // client has gone, has no more to say, or has sent too many of those.
  bool WaitForUrgent();
  bool has_next();
  bool is_broken() const { return broken_; }

  // Waits while the client has too much to read. Unless `flush`, the answer may wait for the next.
  void Give(v1::Answer answer, size_t size, bool flush);
  // Waits until Give() would not. Returns false if there is an urgent call first.
  bool WaitForRoom();
  void Flush();
  // Sends an empty batch if nothing else is being sent. A connection whose far end has vanished is
  // given up only when something goes unacknowledged.
  void Ping();
  // Once all has been written.
  void End(grpc::Status status);

 private:
  using Lock = std::unique_lock<std::mutex>;

  bool IsFull() const;
  void MaybeRead(Lock& lock);
  void MaybeWrite(Lock& lock);
  void Break(Lock& lock);
  void OnReadDone(bool ok) override;
  void OnWriteDone(bool ok) override;
  void OnCancel() override;
  void OnDone() override;

  std::shared_ptr<Conversation> self_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> interrupt_;
  std::atomic<bool> broken_ = false;
  int starting_ = 0;  // Reads and writes that are being started, outside the lock.
  std::optional<grpc::Status> ending_;
  bool finished_ = false;

  v1::Calls reading_;
  bool is_reading_ = false;
  bool read_all_ = false;
  bool reading_ahead_ = false;
  std::deque<std::pair<v1::Call, size_t>> calls_;  // With their sizes.
  size_t urgent_calls_ = 0;
  size_t call_bytes_ = 0;

  std::deque<v1::Answers> batches_;  // The last may still grow.
  size_t last_batch_bytes_ = 0;
  bool flush_ = false;
  v1::Answers writing_;
  bool is_writing_ = false;
};

}  // namespace lrd::gateway

#endif  // LRD_FEDERATES_GATEWAY_CONVERSATION_H_
