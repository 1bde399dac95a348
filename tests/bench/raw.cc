// The raw limits: the workloads with no reliability and no protocol, and each process pinned to a
// core. Only the fan-out across hosts seals its datagrams. ranks.h has the command line.

#include <sched.h>

#include <cstring>
#include <string>
#include <thread>

#include "absl/log/check.h"
#include "net/address.h"
#include "net/crypto.h"
#include "net/seal.h"
#include "net/udp_socket.h"
#include "tests/bench/ranks.h"

namespace lrd::bench {
namespace {

constexpr net::Address kGroup{0xefc00001, 7400};
constexpr size_t kDatagramSize = 1472;

void Pin(int core) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(core % std::thread::hardware_concurrency(), &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

net::UdpSocket JoinGroup() {
  net::UdpSocket socket =
      net::UdpSocket::OpenForGroups(net::FindInterface("eth0").value(), kGroup.port).value();
  CHECK_OK(socket.JoinGroup(kGroup.ip));
  socket.SetMulticastLoop(false);
  return socket;
}

// Rank 0 times `turn`, and the others repeat it until they are ended.
void Repeat(const Case& c, int rank, absl::FunctionRef<void()> turn) {
  Pin(rank);
  c.Meet();
  if (rank == 0) return c.workload == "pingpong" ? c.TimeRoundTrips(turn) : c.TimeSteps(turn);
  for (;;) turn();
}

// A step, or a round trip: in that, rank 1 waits before it sends.
void TakeTurns(const Case& c, int rank, absl::FunctionRef<void(uint64_t)> send,
               absl::FunctionRef<void(uint64_t)> await) {
  const bool answers = c.workload == "pingpong" && rank == 1;
  uint64_t turn = 0;
  Repeat(c, rank, [&] {
    ++turn;
    if (answers) await(turn);
    send(turn);
    if (!answers) await(turn);
  });
}

void Fill(char* message, size_t size, uint64_t number) {
  std::memset(message, 'x', size);
  Number(message, number);
}

// A peer may be one turn ahead, so each rank has two slots.
class Slots {
 public:
  explicit Slots(const Case& c)
      : case_(c), memory_(static_cast<char*>(SharedZeroes(2 * c.ranks * c.bytes))) {}
  void Write(int rank, uint64_t turn) const { Fill(At(rank, turn), case_.bytes, turn); }
  void Read(int rank, uint64_t turn) const { Verify({At(rank, turn), case_.bytes}, turn); }

 private:
  char* At(int rank, uint64_t turn) const { return memory_ + (2 * rank + turn % 2) * case_.bytes; }

  const Case& case_;
  char* memory_;
};

void InMemory(const Case& c) {
  const Slots slots(c);
  c.Run([&](int rank) {
    const auto send = [&](uint64_t turn) {
      slots.Write(rank, turn);
      c.board->counts[rank].value.store(turn, std::memory_order_release);
    };
    TakeTurns(c, rank, send, [&](uint64_t turn) {
      for (int other = 0; other < c.ranks; ++other) {
        if (other == rank) continue;
        while (c.board->counts[other].value < turn) sched_yield();
        slots.Read(other, turn);
      }
    });
  });
}

// One counter is the barrier, and each reads only its predecessor's message.
void RingInMemory(const Case& c) {
  const Slots slots(c);
  std::atomic<uint64_t>& arrivals = c.board->counts[0].value;
  c.Run([&](int rank) {
    const auto send = [&](uint64_t turn) {
      slots.Write((rank + 1) % c.ranks, turn);
      ++arrivals;
    };
    TakeTurns(c, rank, send, [&](uint64_t turn) {
      while (arrivals < turn * c.ranks) sched_yield();
      slots.Read(rank, turn);
    });
  });
}

void ByMulticast(const Case& c) {
  c.Run([&](int rank) {
    net::UdpSocket socket = JoinGroup();
    std::string message(c.bytes, 'x');
    int heard[2] = {};  // A peer may be one turn ahead.
    const auto send = [&](uint64_t turn) {
      Number(message.data(), turn);
      socket.Send(kGroup, message, c.bytes);
    };
    TakeTurns(c, rank, send, [&](uint64_t turn) {
      while (heard[turn % 2] < c.ranks - 1) {
        if (!socket.Receive([&](absl::Span<char> datagram) { ++heard[datagram[0] & 1]; }))
          sched_yield();
      }
      heard[turn % 2] = 0;
    });
  });
}

// Full, sealed datagrams in trains. The board keeps the sender from overrunning a socket.
void SealedFanOut(const Case& c) {
  constexpr size_t kPayload = kDatagramSize - net::kSealOverhead;
  constexpr size_t kTrain = net::kMaxTrainBytes / kDatagramSize;
  const std::string key = net::RandomBytes(net::kKeySize);
  c.Run([&](int rank) {
    Pin(rank == 0 ? 0 : 1 + (rank - 1) % std::max<int>(std::thread::hardware_concurrency() - 1, 1));
    net::UdpSocket socket = JoinGroup();
    c.Meet();
    uint64_t datagrams = 0;
    if (rank != 0) {
      net::Opener opener(key);
      const auto open = [&](absl::Span<char> datagram) {
        std::string_view contents;
        CHECK(opener.Open(*net::PeekHeader(datagram), datagram, contents) ==
              net::Opener::Result::kOpened);
        Verify(contents, datagrams++);
      };
      for (;;) {
        if (!socket.Receive(open)) sched_yield();
        c.board->counts[rank].value = datagrams * kPayload / c.bytes;
      }
    }
    net::Sealer sealer(1, key);
    std::string train(kTrain * kDatagramSize, '\0');
    c.TimeFanOut([&] {
      if (datagrams * kPayload - c.SlowestCount() * c.bytes > socket.receive_buffer_size() / 8)
        return;
      for (size_t at = 0; at < train.size(); at += kDatagramSize) {
        Fill(&train[at + net::kSealHeaderSize], kPayload, datagrams++);
        sealer.Seal(0, &train[at], kPayload);
      }
      socket.Send(kGroup, train, kDatagramSize);
    });
  });
}

}  // namespace
}  // namespace lrd::bench

int main(int argc, char** argv) {
  const auto c = lrd::bench::Case::FromArguments(argc, argv);
  if (c.workload == "ring") {
    if (!c.on_hosts) lrd::bench::RingInMemory(c);
  } else if (c.workload != "fanout") {
    c.on_hosts ? lrd::bench::ByMulticast(c) : lrd::bench::InMemory(c);
  } else if (c.on_hosts) {
    lrd::bench::SealedFanOut(c);
  }
}
