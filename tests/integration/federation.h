#ifndef LRD_TESTS_INTEGRATION_FEDERATION_H_
#define LRD_TESTS_INTEGRATION_FEDERATION_H_

#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "lrd/federate.h"
#include "proto/task_group.pb.h"
#include "services/server.h"

namespace lrd::rpc {
class Client;
}

namespace lrd::testing {

// A run whose services and federates are threads of the test, on real sockets.
//
//   Federation run(10s);
//   run.Add("a", {.step = 1s}, [](Federate& f) { while (f.Step()) {} });
//   run.Finish();
class Federation {
 public:
  // An exception that escapes from it fails the test.
  using Model = std::function<void(Federate&)>;

  explicit Federation(Time until = kForever);
  ~Federation();

  // Before the start, these set up the task.
  v1::Settings& settings() { return *task_.mutable_settings(); }
  v1::Role& Add(const std::string& name, Options options, Model model);

  // Gives the run an object model of one module.
  void UseModel(const std::string& xml);

  void Start();
  // Starts a federate that is not on the roster. Models may call this.
  void Join(const std::string& name, Options options, Model model);
  // Starts the run if need be, and waits for every model to return and for the run to end.
  v1::Group Wait();
  // The same, and expects that the run has not failed.
  v1::Group Finish();

  Options Address(const std::string& name, Options options = {}) const;
  const services::Server& server() const { return *server_; }
  rpc::Client& client() { return *client_; }
  static constexpr char kId[] = "test";

 private:
  std::unique_ptr<services::Server> server_;
  std::unique_ptr<rpc::Client> client_;
  v1::Task task_;
  std::vector<std::function<void()>> launches_;
  bool started_ = false;
  std::mutex mutex_;
  std::list<std::jthread> threads_;
};

// Returns the message of the error that `call` must throw.
std::string ErrorOf(Error::Code code, const std::function<void()>& call);

// A callback that adds a line such as "3 update tank x=1 y=2" to the log, with the time in seconds.
Federate::Callback LogTo(std::vector<std::string>& log);

// A model that steps to the end.
void StepToEnd(Federate& federate);

}  // namespace lrd::testing

#endif  // LRD_TESTS_INTEGRATION_FEDERATION_H_
