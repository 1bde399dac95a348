#include "multicast/transport.h"

#include <map>
#include <memory>
#include <random>
#include <set>
#include <string>

#include "gtest/gtest.h"
#include "net/crypto.h"

namespace lrd::multicast {
namespace {

using std::chrono_literals::operator""s;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""us;

std::string KeyOf(MemberId id) { return net::DeriveKey("secret", std::to_string(id), "test"); }

// A few transports on a network that loses and reorders.
class TransportTest : public testing::Test {
 protected:
  struct Node : Link, Transport::Reader {
    Node(TransportTest* owner, MemberId self, bool multicast)
        : test(owner),
          id(self),
          transport({.self = self,
                     .key = KeyOf(self),
                     .socket_buffer_size = 416 << 10,
                     .multicast = multicast,
                     .silence_timeout = 10s,
                     .joined = owner->now_},
                    this, this, owner->now_) {}

    bool SendToPeer(MemberId peer, std::string_view train, size_t size) override {
      for (size_t at = 0; at < train.size(); at += size)
        test->Post(id, peer, train.substr(at, size));
      return true;
    }
    bool SendToGroup(Channel /*channel*/, std::string_view train, size_t size) override {
      for (const auto& [peer, node] : test->nodes_) {
        if (!test->deaf_.contains(peer)) SendToPeer(peer, train, size);
      }
      return true;
    }
    void Wake(MemberId /*peer*/, const Segment& /*segment*/, Segment::Sleep /*sleep*/) override {}
    void JoinGroup(Channel /*channel*/) override {}
    size_t OnBytes(MemberId sender, Channel /*channel*/, uint64_t /*position*/,
                   std::string_view bytes) override {
      got[sender] += bytes;
      return bytes.size();
    }
    void OnSkipped(MemberId /*sender*/, Channel /*channel*/) override { ++skips; }
    void OnObserverBack(MemberId /*observer*/, Channel /*channel*/) override { ++returns; }

    TransportTest* test;
    MemberId id;
    Transport transport;
    std::map<MemberId, std::string> got;
    int skips = 0;
    int returns = 0;
  };

  // Member `observer`, if there is one, is not waited for.
  void Connect(MemberId count, bool multicast, MemberId observer = 0) {
    for (MemberId id = 1; id <= count; ++id)
      nodes_[id] = std::make_unique<Node>(this, id, multicast);
    for (const auto& [id, node] : nodes_) {
      for (MemberId peer = 1; peer <= count; ++peer) {
        if (peer == id) continue;
        node->transport.AddPeer(peer, {KeyOf(peer), 1472, /*distant=*/true, peer == observer},
                                now_);
      }
    }
    Run(1s);
  }

  void Post(MemberId from, MemberId to, std::string_view datagram) {
    EXPECT_LE(datagram.size(), 1472);
    last_datagram_ = datagram;
    if (datagram.size() > widest_ || cut_.contains({from, to}) || random_() % 100 < loss_percent_)
      return;
    Instant arrival = now_ + 20us + random_() % 30 * 1us;
    if (from == 1 && byte_time_ > Duration(0)) {
      link_free_ = std::max(link_free_, now_);
      if (link_free_ - now_ > longest_queue_) return;
      link_free_ += datagram.size() * byte_time_;
      arrival = link_free_ + 20us;
    }
    flying_.emplace(arrival, std::pair(to, std::string(datagram)));
  }

  void Run(Duration length) {
    for (const Instant end = now_ + length; now_ < end;) {
      Instant next = end;
      for (const auto& [id, node] : nodes_) {
        node->transport.Flush(now_);
        next = std::min(next, node->transport.next_time());
      }
      if (!flying_.empty()) next = std::min(next, flying_.begin()->first);
      now_ = std::max(now_, next);
      while (!flying_.empty() && flying_.begin()->first <= now_) {
        auto [to, datagram] = std::move(flying_.extract(flying_.begin()).mapped());
        At(to).OnDatagram(absl::MakeSpan(datagram), now_);
      }
    }
  }

  std::string Write(MemberId id, size_t size, Channel channel = kCommonChannel) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random_());
    At(id).Writer(channel).Append(bytes);
    return bytes;
  }

  Transport& At(MemberId id) { return nodes_[id]->transport; }

  Instant now_ = Instant(1000s);
  std::seed_seq seed_{7};
  std::mt19937 random_{seed_};
  unsigned loss_percent_ = 0;
  // If set, member 1 sends through a slow link, with a queue that drops what it cannot hold.
  Duration byte_time_{0};
  Duration longest_queue_{0};
  Instant link_free_;
  std::set<std::pair<MemberId, MemberId>> cut_;
  std::set<MemberId> deaf_;  // To multicast.
  size_t widest_ = SIZE_MAX;
  std::map<MemberId, std::unique_ptr<Node>> nodes_;
  std::multimap<Instant, std::pair<MemberId, std::string>> flying_;
  std::string last_datagram_;
};

class LossyTest : public TransportTest, public testing::WithParamInterface<bool> {};
INSTANTIATE_TEST_SUITE_P(UnicastAndMulticast, LossyTest, testing::Bool());

TEST_P(LossyTest, EveryByteArrivesInOrder) {
  loss_percent_ = 20;
  Connect(3, GetParam());
  std::map<MemberId, std::string> written;
  for (int i = 0; i < 200; ++i) {
    const MemberId id = 1 + random_() % 3;
    written[id] += Write(id, i % 20 == 0 ? 300'000 : random_() % 200);
    Run(random_() % 500 * 1us);
  }
  Run(5s);
  for (const auto& [id, node] : nodes_) {
    for (const auto& [sender, bytes] : written) {
      EXPECT_TRUE(sender == id || node->got[sender] == bytes) << sender << " to " << id;
    }
    EXPECT_TRUE(node->transport.Unacknowledged().empty());
    EXPECT_EQ(node->transport.counters().multicast_bytes > 0, GetParam());
  }
}

TEST_F(TransportTest, SmallWritesShareADatagram) {
  Connect(3, true);
  const uint64_t before = At(1).counters().multicast_sent;
  for (int i = 0; i < 20; ++i) Write(1, 64);
  At(1).Flush(now_);
  EXPECT_EQ(At(1).counters().multicast_sent, before + 1);
}

TEST_F(TransportTest, ALostTailIsMendedWithinMilliseconds) {
  Connect(2, false);
  cut_ = {{1, 2}};
  const std::string bytes = Write(1, 100);
  At(1).Flush(now_);
  cut_.clear();
  Run(2ms);
  EXPECT_EQ(nodes_[2]->got[1], bytes);
}

TEST_F(TransportTest, ManyReceiversAreNotAskedAfterEachSlowStep) {
  Connect(16, true);
  const uint64_t before = At(1).counters().unicast_sent;
  std::string bytes;
  for (int step = 0; step < 5; ++step) {
    bytes += Write(1, 100);
    Run(60ms);
  }
  EXPECT_EQ(At(1).counters().unicast_sent, before);
  // One that has missed all the repeats too is still served.
  cut_ = {{1, 2}};
  bytes += Write(1, 100);
  Run(60ms);
  cut_.clear();
  Run(80ms);
  EXPECT_EQ(nodes_[2]->got[1], bytes);
}

TEST_F(TransportTest, ADatagramThatEverybodyMissedIsRepairedTwiceAtMost) {
  Connect(8, true);
  for (MemberId id = 2; id <= 8; ++id) cut_.insert({1, id});
  std::string bytes = Write(1, 100);
  At(1).Flush(now_);
  cut_.clear();
  bytes += Write(1, 100);
  Run(1s);
  for (MemberId id = 2; id <= 8; ++id) EXPECT_EQ(nodes_[id]->got[1], bytes);
  EXPECT_EQ(At(1).counters().repairs_sent, 2);
  EXPECT_EQ(At(1).counters().naks_merged, 5);
}

// The time of a byte in nanoseconds, and the longest queue in microseconds.
class SlowLinkTest : public TransportTest,
                     public testing::WithParamInterface<std::pair<int, int>> {};
INSTANTIATE_TEST_SUITE_P(From10To1000Mbit, SlowLinkTest,
                         testing::Values(std::pair(800, 20'000), std::pair(800, 200'000),
                                         std::pair(80, 2000), std::pair(80, 50'000),
                                         std::pair(8, 300), std::pair(8, 5000)));

TEST_P(SlowLinkTest, IsFilledWithFewRepairs) {
  Connect(2, false);
  byte_time_ = Duration(GetParam().first);
  longest_queue_ = GetParam().second * 1us;
  const std::string bytes = Write(1, 8 << 20);
  Run(bytes.size() * byte_time_ * 115 / 100);
  EXPECT_EQ(nodes_[2]->got[1].size(), bytes.size());
  // A very short queue adds no delay by which its losses could be told from chance.
  EXPECT_LT(At(1).counters().repairs_sent, bytes.size() / 1472 / (longest_queue_ < 1ms ? 10 : 20));
}

TEST_F(TransportTest, AThrottlingReceiverStopsTheSender) {
  Connect(3, true);
  At(2).SetThrottled(1, true);
  const std::string bytes = Write(1, 2 << 20);
  Run(1s);
  EXPECT_LT(nodes_[3]->got[1].size(), 256 << 10);
  EXPECT_TRUE(At(1).IsBacklogged());
  ASSERT_EQ(At(1).Blockers().size(), 1);
  EXPECT_EQ(At(1).Blockers()[0].id, 2);
  At(2).SetThrottled(1, false);
  Run(1s);
  EXPECT_TRUE(nodes_[2]->got[1] == bytes);
}

TEST_F(TransportTest, AChannelReachesOnlyItsReceiversFromWhenTheyWereAdded) {
  Connect(3, true);
  Write(1, 100, 5);
  At(1).AddReceiver(5, 2, now_);
  const std::string bytes = Write(1, 100, 5);
  Run(1s);
  EXPECT_EQ(nodes_[2]->got[1], bytes);
  EXPECT_EQ(nodes_[3]->got[1], "");
}

TEST_F(TransportTest, AStoppedObserverSlowsNobodyAndIsToldOfItsGap) {
  Connect(3, true, /*observer=*/3);
  cut_ = {{1, 3}};
  const size_t size = Write(1, SendStream::kObserverBacklog + 1000).size();
  Run(2s);
  EXPECT_EQ(nodes_[2]->got[1].size(), size);
  cut_.clear();
  Run(1s);
  EXPECT_EQ(nodes_[3]->skips, 1);
  EXPECT_EQ(nodes_[1]->returns, 1);
  const std::string bytes = Write(1, 100);
  Run(1s);
  EXPECT_EQ(nodes_[3]->got[1], bytes);
}

TEST_F(TransportTest, AnObserverIsLetIntoAStreamThatNeverPauses) {
  Connect(3, true, /*observer=*/3);
  At(1).AddReceiver(5, 3, now_);
  for (int i = 0; i < 100; ++i) {
    Write(1, 100, 5);
    Run(20us);
  }
  EXPECT_GT(nodes_[3]->got[1].size(), 5000);
}

TEST_F(TransportTest, ASurvivorFetchesALostSendersBytesFromAnother) {
  Connect(3, true);
  cut_ = {{1, 3}};
  const std::string bytes = Write(1, 5000);
  Run(1ms);
  const uint64_t end = At(2).Freeze(1)[kCommonChannel];
  EXPECT_EQ(At(3).Freeze(1)[kCommonChannel], 0);
  EXPECT_FALSE(At(3).Fetch(1, kCommonChannel, end, 2));
  Run(1ms);
  EXPECT_TRUE(At(3).Fetch(1, kCommonChannel, end, 2));
  EXPECT_EQ(nodes_[3]->got[1], bytes);
}

TEST_F(TransportTest, AlteredReplayedAndRandomDatagramsAreCountedAndDropped) {
  Connect(2, false);
  const std::string bytes = Write(1, 100);
  At(1).Flush(now_);
  const std::string genuine = last_datagram_;
  Run(1s);
  std::string altered = genuine;
  altered[40] ^= 1;
  for (std::string datagram : {genuine, altered, std::string(100, 'x')}) {
    At(2).OnDatagram(absl::MakeSpan(datagram), now_);
  }
  EXPECT_EQ(At(2).counters().replayed, 1);
  EXPECT_EQ(At(2).counters().forged, 1);
  EXPECT_EQ(At(2).counters().malformed, 1);
  EXPECT_EQ(nodes_[2]->got[1], bytes);
}

TEST_F(TransportTest, PeersAloneRenewTheLeaseButOnlyWhileTheyHearUs) {
  Connect(3, true);
  Run(60s);
  EXPECT_TRUE(At(1).liveness().HasLease(now_));
  cut_ = {{1, 3}};
  Run(9s);
  EXPECT_FALSE(At(1).liveness().HasLease(now_));
  EXPECT_TRUE(At(2).liveness().HasLease(now_));
  ASSERT_EQ(At(3).liveness().Silent(now_).size(), 1);
  EXPECT_LT(At(3).liveness().Silent(now_)[0].length, 10s);
  Run(5s);
  EXPECT_TRUE(At(1).liveness().IsCutOff(now_));
}

TEST_F(TransportTest, APeerThatHearsNoMulticastGetsCopiesOfItsOwn) {
  deaf_ = {4};
  Connect(4, /*multicast=*/true);
  EXPECT_EQ(At(1).paths().Deaf(), std::vector<MemberId>{4});
  EXPECT_TRUE(At(4).paths().Deaf().empty());
  const std::string sent = Write(1, 100'000);
  Run(1s);
  for (const MemberId id : {2, 3, 4}) EXPECT_EQ(nodes_[id]->got[1], sent);
  EXPECT_EQ(At(1).counters().multicast_bytes, sent.size());
  EXPECT_EQ(At(1).counters().unicast_bytes, sent.size());
}

TEST_F(TransportTest, FollowsMulticastThatStopsAndComesBack) {
  Connect(3, /*multicast=*/true);
  deaf_ = {1, 2, 3};
  std::string sent;
  for (int round = 0; round < 200; ++round) {
    sent += Write(1, 5000);
    Run(100ms);
    ASSERT_TRUE(At(2).liveness().Silent(now_).empty());
    ASSERT_TRUE(At(1).liveness().HasLease(now_));
  }
  EXPECT_EQ(At(1).paths().Deaf(), (std::vector<MemberId>{2, 3}));
  for (const MemberId id : {2, 3}) EXPECT_EQ(nodes_[id]->got[1], sent);
  deaf_ = {};
  Run(1s);
  EXPECT_TRUE(At(1).paths().Deaf().empty());
  const uint64_t before = At(1).counters().unicast_bytes;
  Write(1, 5000);
  Run(1s);
  EXPECT_EQ(At(1).counters().unicast_bytes, before);
}

TEST_F(TransportTest, DatagramsShrinkToFitANarrowPath) {
  widest_ = 1400;
  Connect(3, /*multicast=*/true);
  EXPECT_EQ(At(1).paths().DatagramSize(), 1372);
  const std::string sent = Write(1, 100'000);
  Run(1s);
  for (const MemberId id : {2, 3}) EXPECT_EQ(nodes_[id]->got[1], sent);
}

}  // namespace
}  // namespace lrd::multicast
