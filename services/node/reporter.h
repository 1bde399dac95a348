#ifndef LRD_SERVICES_NODE_REPORTER_H_
#define LRD_SERVICES_NODE_REPORTER_H_

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <variant>

#include "proto/task_group.pb.h"
#include "services/node/supervisor.h"

namespace lrd::rpc {
class Client;
}

namespace lrd::services {

// Tells the manager, in order, what a launcher's processes print and how they end. It calls on a
// thread of its own, since the manager may be away. Shut the client down before destroying it.
class Reporter {
 public:
  // `node` is empty for `lrd run`.
  Reporter(rpc::Client* client, std::string node);

  Supervisor::Listener ListenerFor(const std::string& federation);
  void OnLine(const std::string& federation, const std::string& name, std::string_view text);
  // Whether the manager has been told everything.
  bool IsIdle();

 private:
  void OnEvent(const std::string& federation, const Supervisor::Process& process,
               v1::ProcessReport::Event event, const std::string& failure);
  void Run(const std::stop_token& stop);

  rpc::Client& client_;
  const std::string node_;
  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::deque<std::variant<v1::ProcessReport, v1::OutputReport>> queue_;
  bool calling_ = false;
  uint64_t serial_ = 0;
  size_t bytes_ = 0;  // Of the output in the queue, and in its last report.
  size_t batch_bytes_ = 0;
  bool dropping_ = false;
  std::jthread thread_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_NODE_REPORTER_H_
