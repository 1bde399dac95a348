#ifndef LRD_SERVICES_NODE_SHARE_H_
#define LRD_SERVICES_NODE_SHARE_H_

#include <atomic>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "net/time.h"
#include "services/input_files.h"
#include "services/node/catalogue.h"
#include "services/node/supervisor.h"

namespace lrd::services {

// One task group's folder and processes on a node. Whatever those processes have started goes when
// this does. Use it from one long-lived thread.
class Share {
 public:
  struct Setting {
    const Catalogue* catalogue = nullptr;
    std::string node_name;
    std::filesystem::path folder;  // In which the task's own is made.
    std::string folder_suffix;
    // Runs on another thread.
    TaskFolder::Fetch fetch;
    // Wakes the thread that calls Poll().
    std::function<void()> wake;
    std::function<std::map<std::string, std::string>()> environment;
    Supervisor::Listener listener;
  };

  // Starts to fetch the files.
  Share(Setting setting, const v1::Work::Share& work);
  ~Share();

  // Jobs that are no longer listed get a moment to end by themselves, then SIGTERM, then SIGKILL.
  void SetJobs(const google::protobuf::RepeatedPtrField<v1::Job>& jobs, Instant now);
  // Call when one of descriptors() is readable, and ten times a second.
  void Poll(Instant now);
  std::vector<int> descriptors() const;

  // Whether it has no job and no process.
  bool IsOver() const { return jobs_.empty() && !filling_.valid(); }
  std::vector<std::pair<Supervisor::Process, pid_t>> Running() const;

 private:
  struct Job {
    v1::Job job;
    bool started = false;
    Instant dropped = kNever;
    int signals_sent = 0;
  };

  absl::Status Start(const Supervisor::Process& process, const v1::Job& job);
  // Returns whether the job is over.
  bool End(const Supervisor::Process& process, Job& job, Instant now);
  void OnExit(const Supervisor::Process& process, const std::string& failure);

  const Setting setting_;
  const std::string federation_;
  const InputFiles files_;
  TaskFolder folder_;
  absl::Status ready_;
  std::unique_ptr<Supervisor> supervisor_;
  std::map<Supervisor::Process, Job> jobs_;
  Instant next_look_;
  bool told_of_output_ = false;
  std::atomic<bool> filled_ = false;
  std::future<absl::Status> filling_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_NODE_SHARE_H_
