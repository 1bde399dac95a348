#include "net/seal.h"

#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "net/crypto.h"

namespace lrd::net {
namespace {

using Result = Opener::Result;

class SealTest : public testing::Test {
 protected:
  std::string Seal(std::string_view text, uint32_t destination = 2) {
    std::string datagram(text.size() + kSealOverhead, '\0');
    text.copy(datagram.data() + kSealHeaderSize, text.size());
    sealer_.Seal(destination, datagram.data(), text.size());
    return datagram;
  }

  Result Open(std::string datagram) {
    const auto header = PeekHeader(datagram);
    if (!header) return Result::kForged;
    std::string_view contents;
    const Result result = opener_.Open(*header, absl::MakeSpan(datagram), contents);
    opened_ = contents;
    return result;
  }

  const std::string key_ = DeriveKey("secret", "salt", "test");
  Sealer sealer_{1, key_};
  Opener opener_{key_};
  std::string opened_;
};

TEST_F(SealTest, HidesTheContentsAndOpensThemOnce) {
  const std::string datagram = Seal("attack at dawn");
  EXPECT_EQ(datagram.find("attack"), std::string::npos);
  EXPECT_EQ(Open(datagram), Result::kOpened);
  EXPECT_EQ(opened_, "attack at dawn");
  EXPECT_EQ(Open(datagram), Result::kReplayed);
}

TEST_F(SealTest, RefusesAnyChangedBitAndStillOpensTheOriginal) {
  const std::string datagram = Seal("attack at dawn");
  for (size_t bit = 0; bit < datagram.size() * 8; ++bit) {
    std::string changed = datagram;
    changed[bit / 8] ^= 1 << bit % 8;
    EXPECT_EQ(Open(changed), Result::kForged) << bit;
  }
  EXPECT_EQ(Open(datagram), Result::kOpened);
}

TEST_F(SealTest, RefusesAnotherJoinsKey) {
  sealer_ = Sealer(1, DeriveKey("secret", "other salt", "test"));
  EXPECT_EQ(Open(Seal("hello")), Result::kForged);
}

TEST_F(SealTest, AcceptsReorderingWithinTheWindowOfEachDestination) {
  const std::string elsewhere = Seal("x", 3);
  std::vector<std::string> sent;
  sent.reserve(3000);
  for (int i = 0; i < 3000; ++i) sent.push_back(Seal("x"));
  for (int i = 2999; i >= 2100; --i) EXPECT_EQ(Open(sent[i]), Result::kOpened) << i;
  EXPECT_EQ(Open(sent[0]), Result::kReplayed);
  EXPECT_EQ(Open(elsewhere), Result::kOpened);
}

}  // namespace
}  // namespace lrd::net
