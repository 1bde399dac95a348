#include "multicast/segment.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "net/shared_memory.h"

namespace lrd::multicast {
namespace {

using ::testing::ElementsAre;

constexpr size_t kRing = 4096;

Segment NewSegment() {
  const size_t size = Segment::Size(kRing);
  return Segment(*net::MapSharedMemory(*net::CreateSharedMemory(size), size), kRing);
}

// The bytes of a stream in which no two laps of the ring are alike.
std::string Stretch(uint64_t position, size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(position++ % 251);
  return bytes;
}

TEST(SegmentTest, CarriesAStreamRoundItsRingWithinCredit) {
  const Segment segment = NewSegment();
  ReceiveStream stream(0);
  for (uint64_t at = 0; at < 10 * kRing; at += 3000) {
    segment.Write({3, at, at, Stretch(at, 3000)});
    stream.Allow(at + 1000);
    EXPECT_TRUE(segment.Read(3, stream));
    EXPECT_FALSE(segment.Read(3, stream));
    EXPECT_EQ(stream.held(), at + 1000);
    stream.Allow(at + 3000);
    EXPECT_TRUE(segment.Read(3, stream));
    ASSERT_EQ(stream.Unread(), Stretch(at, 3000));
    stream.OnRead(3000);
  }
}

TEST(SegmentTest, WhatWasOverwrittenOrPassedByIsAGap) {
  const Segment segment = NewSegment();
  ReceiveStream stream(0);
  stream.Allow(1 << 20);
  segment.Write({0, 0, 0, Stretch(0, kRing + 100)});
  segment.Read(0, stream);
  segment.Write({0, 5000, 0, Stretch(5000, 10)});
  segment.Read(0, stream);
  EXPECT_THAT(stream.TakeDueGaps(Instant(), Duration(1)),
              ElementsAre(Range{0, 100}, Range{kRing + 100, 5000}));
}

TEST(SegmentTest, ASleeperIsWokenOnceAndDoesNotSleepOnNews) {
  const Segment segment = NewSegment();
  EXPECT_EQ(segment.Ring(Segment::kBytes, 66), Segment::kAwake);
  EXPECT_FALSE(segment.PrepareToSleep(Segment::kOnFutex));
  EXPECT_EQ(segment.Take(Segment::kBytes), 4);
  EXPECT_TRUE(segment.PrepareToSleep(Segment::kOnFutex));
  EXPECT_EQ(segment.Ring(Segment::kBytes, 2), Segment::kOnFutex);
  EXPECT_EQ(segment.Ring(Segment::kDatagram, 3), Segment::kAwake);
}

TEST(SegmentTest, AWriterThatRacesAheadAndIsKilledInMidWriteNeverGivesAWrongByte) {
  for (int round = 0; round < 10; ++round) {
    const Segment segment = NewSegment();
    const pid_t writer = fork();
    ASSERT_GE(writer, 0);
    if (writer == 0) {
      const std::string bytes = Stretch(0, 1251);
      for (uint64_t at = 0;; at += 1000)
        segment.Write({0, at, 0, std::string_view(bytes).substr(at % 251, 1000)});
    }
    // Takes what is there, and checks it once its gaps have been repaired.
    ReceiveStream stream(0);
    const auto read = [&] {
      stream.Allow(stream.end() + (1 << 16));
      if (!segment.Read(0, stream)) return false;
      for (const Range& gap : stream.TakeDueGaps(Instant(), Duration(1)))
        stream.OnBytes(gap.begin, Stretch(gap.begin, gap.end - gap.begin));
      EXPECT_TRUE(stream.Unread() == Stretch(stream.read(), stream.end() - stream.read()));
      stream.OnRead(stream.Unread().size());
      stream.OnStable(stream.read());
      return true;
    };
    while (!read()) sched_yield();
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);
    while (read()) {
    }
    EXPECT_EQ(stream.read() % 1000, 0);
  }
}

}  // namespace
}  // namespace lrd::multicast
