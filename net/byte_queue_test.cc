#include "net/byte_queue.h"

#include <random>
#include <string>

#include "gtest/gtest.h"

namespace lrd::net {
namespace {

TEST(ByteQueueTest, BehavesLikeAString) {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  ByteQueue queue;
  std::string expected;
  for (int i = 0; i < 5000; ++i) {
    if (random() % 3 != 0) {
      const std::string bytes(random() % 700, static_cast<char>(i));
      queue.Append(bytes);
      expected += bytes;
    } else {
      const size_t size = random() % (expected.size() + 1);
      queue.PopFront(size);
      expected.erase(0, size);
    }
    ASSERT_EQ(queue.view(), expected);
  }
}

TEST(ByteQueueTest, KeepsItsTailWhenItShrinks) {
  ByteQueue queue;
  queue.Reserve(100 << 20);
  queue.Commit(99 << 20);
  queue.Append("tail");
  queue.PopFront(99 << 20);
  EXPECT_EQ(queue.view(), "tail");
}

}  // namespace
}  // namespace lrd::net
