// How the services' handlers answer.

#ifndef LRD_SERVICES_REPLIES_H_
#define LRD_SERVICES_REPLIES_H_

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace lrd::services {

inline grpc::Status Reply(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

template <typename T>
grpc::Status Reply(absl::StatusOr<T> result, T* response) {
  if (!result.ok()) return Reply(result.status());
  *response = *std::move(result);
  return grpc::Status::OK;
}

// The open watch streams of one service. A watcher is always sent the newest state, so a slow one
// skips states and costs no memory. Its owner's lock guards it.
template <typename State>
class Watchers {
 public:
  using Reactor = grpc::ServerWriteReactor<State>;

  // A stream that starts with `first`. `on_break` runs, on any thread, if the watcher goes away.
  Reactor* Add(const std::string& id, const State& first, std::function<void()> on_break = {}) {
    const auto stream = Stream::Create(std::move(on_break));
    streams_[id].push_back(stream);
    stream->Send(std::make_shared<State>(first));
    return stream.get();
  }

  static Reactor* Refuse(const absl::Status& why) {
    const auto stream = Stream::Create({});
    stream->End(Reply(why));
    return stream.get();
  }

  void Publish(const std::string& id, const State& state) {
    const auto found = streams_.find(id);
    if (found == streams_.end()) return;
    const auto shared = std::make_shared<const State>(state);
    std::erase_if(found->second, [&](const auto& stream) { return !stream->Send(shared); });
  }

  // Forgets the streams that have ended.
  void Prune(const std::string& id) {
    std::erase_if(streams_[id], [](const auto& stream) { return stream->has_ended(); });
    if (streams_[id].empty()) streams_.erase(id);
  }

  void EndAll() {
    while (!streams_.empty())
      EndAll(std::string(streams_.begin()->first),
             absl::UnavailableError("the service is stopping"));
  }

  void EndAll(const std::string& id, const absl::Status& why) {
    for (const auto& stream : streams_[id]) stream->End(Reply(why));
    streams_.erase(id);
  }

 private:
  class Stream : public Reactor {
   public:
    static std::shared_ptr<Stream> Create(std::function<void()> on_break) {
      auto stream = std::make_shared<Stream>();
      stream->on_break_ = std::move(on_break);
      return stream->self_ = stream;
    }

    // Returns false if the stream has ended.
    bool Send(std::shared_ptr<const State> state) {
      const std::lock_guard lock(mutex_);
      if (ended_) return false;
      next_ = std::move(state);
      if (writing_ == nullptr) WriteNext();
      return true;
    }

    bool has_ended() {
      const std::lock_guard lock(mutex_);
      return ended_;
    }

    bool End(const grpc::Status& status) {
      const std::lock_guard lock(mutex_);
      if (std::exchange(ended_, true)) return false;
      this->Finish(status);
      return true;
    }

   private:
    void WriteNext() {
      writing_ = std::exchange(next_, nullptr);
      if (writing_ != nullptr) this->StartWrite(writing_.get());
    }
    void OnWriteDone(bool ok) override {
      const std::lock_guard lock(mutex_);
      if (ok && !ended_) WriteNext();
    }
    void OnCancel() override {
      if (End(grpc::Status::CANCELLED) && on_break_) on_break_();
    }
    void OnDone() override { const auto last_use = std::move(self_); }

    std::shared_ptr<Stream> self_;  // Keeps the stream for as long as gRPC uses it.
    std::function<void()> on_break_;
    std::recursive_mutex mutex_;  // gRPC may run a reaction inside the call that causes it.
    bool ended_ = false;
    std::shared_ptr<const State> writing_;
    std::shared_ptr<const State> next_;
  };

  std::map<std::string, std::vector<std::shared_ptr<Stream>>> streams_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_REPLIES_H_
