// What the services offer to clients, and what they and the federates refuse.

#include <atomic>
#include <future>
#include <random>

#include "gmock/gmock.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/grpcpp.h"
#include "gtest/gtest.h"
#include "net/udp_socket.h"
#include "proto/client.h"
#include "tests/integration/federation.h"
#include "tests/integration/process.h"

namespace lrd::testing {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;
using ::testing::HasSubstr;

// Sends one serialized message, and returns the one that comes back.
std::optional<std::string> CallRaw(const Federation& run,
                                   const std::shared_ptr<grpc::ChannelCredentials>& credentials,
                                   const std::string& method, const std::string& request) {
  grpc::ChannelArguments arguments;
  arguments.SetSslTargetNameOverride(net::kCredentialName);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  grpc::GenericStub stub(grpc::CreateCustomChannel("ipv4:" + run.server().address().ToString(),
                                                   credentials, arguments));
  grpc::Slice slice(request);
  const grpc::ByteBuffer in(&slice, 1);
  grpc::ByteBuffer out;
  grpc::ClientContext context;
  std::promise<bool> ok;
  stub.UnaryCall(&context, method, {}, &in, &out,
                 [&](const grpc::Status& status) { ok.set_value(status.ok()); });
  if (!ok.get_future().get() || !out.DumpToSingleSlice(&slice).ok()) return std::nullopt;
  return std::string(slice.begin(), slice.end());
}

auto Presenting(const net::Credential& own) {
  return grpc::SslCredentials(
      {net::LoadCredential("")->certificate, own.private_key, own.certificate});
}

TEST(ServicesTest, EachHasHealthAndReflection) {
  const Federation run;
  const auto credentials = Presenting(*net::LoadCredential(""));
  const auto health = [&](const std::string& service) {
    v1::LocateRequest request;  // It has the layout of a HealthCheckRequest.
    request.set_service(service);
    return CallRaw(run, credentials, "/grpc.health.v1.Health/Check", request.SerializeAsString());
  };
  const std::string list_services("\x3a\x00", 2);
  const auto listed = CallRaw(
      run, credentials, "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", list_services);
  for (const std::string name :
       {"TaskGroupManager", "FederationRegistry", "TimeService", "DataDistribution"}) {
    EXPECT_EQ(health("lrd.v1." + name), "\x08\x01") << name << " is not SERVING";
    EXPECT_THAT(listed.value_or(""), HasSubstr("lrd.v1." + name));
  }
  EXPECT_EQ(health("lrd.v1.Nothing"), std::nullopt);
}

TEST(ServicesTest, RefuseAClientWithoutTheCredential) {
  const Federation run;
  const net::Credential other = *net::LoadOrCreateCredential(ScratchPath("other"));
  const std::string list = "/lrd.v1.TaskGroupManager/List";
  EXPECT_NE(CallRaw(run, Presenting(*net::LoadCredential("")), list, ""), std::nullopt);
  EXPECT_EQ(CallRaw(run, Presenting(other), list, ""), std::nullopt);
  EXPECT_EQ(CallRaw(run, Presenting({}), list, ""), std::nullopt);
  EXPECT_EQ(CallRaw(run, grpc::InsecureChannelCredentials(), list, ""), std::nullopt);
  EXPECT_THAT(ErrorOf(Error::Code::kRefused,
                      [&] { Federate(run.Address("a", {.credential = other.path})); }),
              HasSubstr("another credential"));
}

// Calls List with one header.
grpc::Status ListWith(const net::Address& services, const char* header, const char* value) {
  grpc::ChannelArguments arguments = rpc::PlainChannelArguments();
  arguments.SetSslTargetNameOverride(net::kCredentialName);
  const auto channel = grpc::CreateCustomChannel("ipv4:" + services.ToString(),
                                                 Presenting(*net::LoadCredential("")), arguments);
  grpc::ClientContext context;
  context.AddMetadata(header, value);
  v1::Groups groups;
  return rpc::TaskGroups(channel).List(&context, v1::Empty(), &groups);
}

TEST(ServicesTest, RefuseAnotherProtocolVersion) {
  const Federation run;
  const grpc::Status status = ListWith(run.server().address(), rpc::kProtocolHeader, "2");
  EXPECT_EQ(status.error_code(), grpc::FAILED_PRECONDITION);
  EXPECT_THAT(status.error_message(),
              HasSubstr("version 2 of LRD's protocol, and the services version 1"));
}

TEST(ServicesTest, LimitEachClientsCalls) {
  const net::Credential credential = *net::LoadOrCreateCredential("");
  const auto server = *services::Server::Start({.interface = *net::FindInterface(""),
                                                .port = 0,
                                                .credential = credential,
                                                .calls_per_second = 2});
  grpc::Status status;
  for (int calls = 0; calls < 1000 && status.ok(); ++calls)
    status = ListWith(server->address(), rpc::kClientHeader, "greedy");
  EXPECT_EQ(status.error_code(), grpc::RESOURCE_EXHAUSTED);
  EXPECT_THAT(status.error_message(), HasSubstr("a client may make 2 a second"));
  EXPECT_TRUE(ListWith(server->address(), rpc::kClientHeader, "modest").ok());
  // LRD's own client slows down.
  const auto client = *rpc::Client::Create(server->address().ToString(), credential);
  for (int calls = 0; calls < 4; ++calls)
    EXPECT_TRUE(client->Call(&rpc::TaskGroups::List, v1::Empty()).ok());
}

TEST(ServicesTest, AreNotCalledPerStep) {
  constexpr int kSteps = 20'000;
  Federation run(kSteps * 1ms);
  for (const char* name : {"a", "b"}) {
    run.Add(name, {.step = 1ms}, [](Federate& f) {
      const Class state = f.Publish("State");
      f.Subscribe("State", {});
      while (f.Step()) f.Send(state, {{"x", 1}});
    });
  }
  const Instant began = Now();
  run.Finish();
  // Joining and leaving take a few calls, and each federate reports about three times a second.
  const double allowed = 60 + 2 * 4 * Seconds(Now() - began);
  EXPECT_LT(run.server().call_count(), std::min(allowed, kSteps / 20.0));
  EXPECT_GT(run.server().call_count(), 10);
}

TEST(ServicesTest, AlteredReplayedAndRandomDatagramsAreCountedAndDropped) {
  Federation run;
  run.settings().set_transport(v1::TRANSPORT_MULTICAST);
  std::atomic<bool> running = false;
  std::atomic<bool> stop = false;
  run.Add("sender", {.step = 1ms}, [&](Federate& f) {
    const Class count = f.Publish("Count");
    for (int n = 0; f.Step() && !stop; ++n) {
      running = true;
      f.Send(count, {{"n", n}, {"text", "a secret"}});
      std::this_thread::sleep_for(5ms);  // Keeps a replay within the window that remembers it.
    }
  });
  run.Add("receiver", {}, [&](Federate& f) {
    int next = 0;
    f.Subscribe("Count", [&](const Message& m) { EXPECT_EQ(m.Get<int>("n"), next++); });
    while (f.NextEvent()) {
    }
  });
  run.Start();
  WaitUntil("the start", [&] { return running.load(); });

  const uint32_t planned =
      run.client().Call(&rpc::Data::Plan, rpc::Ref(Federation::kId))->first_group();
  const net::Address group{planned, net::kDefaultPorts.first};
  const net::Interface loopback = *net::FindInterface("");
  net::UdpSocket listener = *net::UdpSocket::OpenForGroups(loopback, group.port);
  ASSERT_TRUE(listener.JoinGroup(group.ip).ok());
  std::vector<std::string> captured;
  WaitUntil("datagrams", [&] {
    listener.Receive([&](absl::Span<char> d) { captured.emplace_back(d.begin(), d.end()); });
    return captured.size() >= 20;
  });
  net::UdpSocket socket = *net::UdpSocket::Open(loopback);
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  for (std::string datagram : captured) {
    EXPECT_THAT(datagram, ::testing::Not(HasSubstr("a secret")));
    socket.Send(group, datagram, datagram.size());
    datagram[20] ^= 1;
    socket.Send(group, datagram, datagram.size());
    for (char& byte : datagram) byte = static_cast<char>(random() | 2);
    socket.Send(group, datagram, datagram.size());
  }
  // Each captured datagram came from one of the two, and is judged by the other.
  const auto total = [&](const char* counter) {
    uint64_t sum = 0;
    const v1::TimeStatus status =
        *run.client().Call(&rpc::Time::GetStatus, rpc::Ref(Federation::kId));
    for (const auto& report : status.reports()) {
      if (report.counters().contains(counter)) sum += report.counters().at(counter);
    }
    return sum;
  };
  WaitUntil("the counts", [&] { return total("malformed") == 2 * captured.size(); });
  EXPECT_EQ(total("replayed"), captured.size());
  EXPECT_EQ(total("forged"), captured.size());
  stop = true;
  run.Finish();
}

TEST(ServicesTest, EachFailedSetUpStepGivesItsCause) {
  Federation run;
  using enum Error::Code;
  const auto error = [&](Error::Code code, const Options& options) {
    return ErrorOf(code, [&] { Federate{options}; });
  };
  EXPECT_THAT(error(kNotFound, run.Address("a", {.interface = "eth7"})), HasSubstr("eth0"));
  EXPECT_THAT(error(kNotFound, run.Address("a", {.credential = "/no/such"})),
              HasSubstr("/no/such"));
  EXPECT_THAT(error(kNotFound, run.Address("a")), HasSubstr("start one with `lrd run`"));
  EXPECT_THAT(error(kInvalidArgument, {.services = "10.88.0.1"}), HasSubstr("LRD_INTERFACE"));
  EXPECT_THAT(error(kInvalidArgument, {.step = Hertz(0)}), HasSubstr("step"));
  EXPECT_THAT(error(kUnavailable, {.services = "127.0.0.1:9", .connect_timeout = 1s}),
              HasSubstr("127.0.0.1:9"));
}

}  // namespace
}  // namespace lrd::testing
