#include "tests/integration/federation.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "proto/client.h"

namespace lrd::testing {

Federation::Federation(Time until) {
  const net::Credential credential = net::LoadOrCreateCredential("").value();
  server_ = services::Server::Start(
                {.interface = net::FindInterface("").value(), .port = 0, .credential = credential})
                .value();
  client_ = rpc::Client::Create(server_->address().ToString(), credential).value();
  task_.set_name(kId);
  if (until != kForever) settings().set_until_ns(until.count());
}

Federation::~Federation() = default;

v1::Role& Federation::Add(const std::string& name, Options options, Model model) {
  launches_.emplace_back([this, name, options = std::move(options), model = std::move(model)] {
    Join(name, options, model);
  });
  v1::Role& role = *task_.add_roster();
  role.set_name(name);
  return role;
}

void Federation::UseModel(const std::string& xml) {
  rpc::Chunks chunks;
  *settings().add_fom() = rpc::CutUp("model.xml", xml, chunks);
  EXPECT_TRUE(client_->Upload(chunks, kForever).ok());
}

void Federation::Start() {
  if (std::exchange(started_, true)) return;
  v1::AnnounceRequest request;
  request.set_federation(kId);
  *request.mutable_task() = task_;
  client_->Call(&rpc::TaskGroups::Announce, request).value();
  for (const auto& launch : launches_) launch();
}

Options Federation::Address(const std::string& name, Options options) const {
  options.name = name;
  options.services = server_->address().ToString();
  return options;
}

void Federation::Join(const std::string& name, Options options, Model model) {
  const std::lock_guard lock(mutex_);
  threads_.emplace_back([options = Address(name, std::move(options)), model = std::move(model)] {
    try {
      Federate federate(options);
      model(federate);
    } catch (const std::exception& error) {
      ADD_FAILURE() << options.name << ": " << error.what();
    }
  });
}

v1::Group Federation::Wait() {
  Start();
  for (std::unique_lock lock(mutex_); !threads_.empty(); lock.lock()) {
    std::jthread thread = std::move(threads_.front());
    threads_.pop_front();
    lock.unlock();
    thread.join();
  }
  v1::Group last;
  v1::WatchGroupRequest watch;
  watch.set_federation(kId);
  EXPECT_TRUE(client_
                  ->Watch(&rpc::TaskGroups::Watch, watch,
                          [&](const v1::Group& group) {
                            last = group;
                            return group.phase() < v1::Group::PHASE_FINISHED;
                          })
                  .ok());
  return last;
}

v1::Group Federation::Finish() {
  v1::Group group = Wait();
  EXPECT_EQ(group.error(), "");
  return group;
}

std::string ErrorOf(Error::Code code, const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return "";
}

Federate::Callback LogTo(std::vector<std::string>& log) {
  return [&log](const Message& m) {
    constexpr const char* kKinds[] = {"interaction", "discover", "update", "remove", "leave"};
    std::string line = absl::StrCat(ToSeconds(m.time), " ", kKinds[static_cast<int>(m.kind)],
                                    m.object_name.empty() ? "" : " ", m.object_name);
    for (const Value& value : m.values())
      absl::StrAppend(&line, " ", value.name, "=", value.As<double>());
    log.push_back(line);
  };
}

void StepToEnd(Federate& federate) {
  while (federate.Step()) {
  }
}

}  // namespace lrd::testing
