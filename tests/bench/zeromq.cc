// ZeroMQ's fan-out over TCP, with a publisher that blocks and never drops. ranks.h has the command
// line.

#include <zmq.h>

#include <string>

#include "absl/log/check.h"
#include "tests/bench/ranks.h"

namespace lrd::bench {
namespace {

constexpr char kPublisher[] = "tcp://10.88.0.1:7400";
constexpr int kQueueLength = 10'000;

void Set(void* socket, int option, int value) {
  CHECK_EQ(zmq_setsockopt(socket, option, &value, sizeof value), 0);
}

void Publish(const Case& c, void* context) {
  void* socket = zmq_socket(context, ZMQ_XPUB);
  Set(socket, ZMQ_XPUB_NODROP, 1);
  Set(socket, ZMQ_XPUB_VERBOSE, 1);
  Set(socket, ZMQ_SNDHWM, kQueueLength);
  Set(socket, ZMQ_SNDTIMEO, 20);
  CHECK_EQ(zmq_bind(socket, kPublisher), 0);
  c.Meet();
  for (int rank = 1; rank < c.ranks; ++rank) CHECK_GE(zmq_recv(socket, nullptr, 0, 0), 0);
  std::string message(c.bytes, 'x');
  uint64_t sent = 0;
  c.TimeFanOut([&] {
    for (int i = 0; i < 64; ++i, ++sent) {
      Number(message.data(), sent);
      if (zmq_send(socket, message.data(), message.size(), 0) < 0) break;
    }
  });
}

[[noreturn]] void Subscribe(const Case& c, void* context, int rank) {
  void* socket = zmq_socket(context, ZMQ_SUB);
  Set(socket, ZMQ_RCVHWM, kQueueLength);
  CHECK_EQ(zmq_setsockopt(socket, ZMQ_SUBSCRIBE, "", 0), 0);
  c.Meet();
  CHECK_EQ(zmq_connect(socket, kPublisher), 0);
  std::string message(c.bytes, '\0');
  for (uint64_t received = 0;;) {
    CHECK_EQ(zmq_recv(socket, message.data(), message.size(), 0), std::ssize(message));
    Verify(message, received++);
    c.board->counts[rank].value.store(received, std::memory_order_relaxed);
  }
}

}  // namespace
}  // namespace lrd::bench

int main(int argc, char** argv) {
  const auto c = lrd::bench::Case::FromArguments(argc, argv);
  if (c.workload != "fanout" || !c.on_hosts) return 0;
  c.Run([&](int rank) {
    if (rank == 0) return lrd::bench::Publish(c, zmq_ctx_new());
    lrd::bench::Subscribe(c, zmq_ctx_new(), rank);
  });
}
