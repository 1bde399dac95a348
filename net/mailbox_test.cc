#include "net/mailbox.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "net/crypto.h"
#include "net/shared_memory.h"

namespace lrd::net {
namespace {

std::string FreshName() { return absl::StrCat("lrd-test-", Hash64({RandomBytes(16)})); }

TEST(MailboxTest, PassesMemoryThatOutlivesItsMaker) {
  const std::string name = FreshName();
  Mailbox mailbox = *Mailbox::Open(name);
  EXPECT_FALSE(mailbox.Take());
  {
    const Descriptor memory = *CreateSharedMemory(4096);
    **MapSharedMemory(memory, 4096) = 'x';
    ASSERT_EQ(Mailbox::Post(name, "hello", memory), Mailbox::Posting::kPosted);
  }
  const std::optional<Mailbox::Letter> letter = mailbox.Take();
  ASSERT_TRUE(letter);
  EXPECT_EQ(letter->note, "hello");
  EXPECT_EQ(**MapSharedMemory(letter->enclosed, 4096), 'x');
  EXPECT_FALSE(MapSharedMemory(letter->enclosed, 8192).ok());
  EXPECT_NE(ftruncate(letter->enclosed.get(), 0), 0);
  EXPECT_FALSE(mailbox.Take());
}

TEST(MailboxTest, ANameGoesWithItsOwner) {
  const std::string name = FreshName();
  {
    const Mailbox mailbox = *Mailbox::Open(name);
    EXPECT_FALSE(Mailbox::Open(name).ok());
  }
  EXPECT_EQ(Mailbox::Post(name, "", *CreateSharedMemory(1)), Mailbox::Posting::kNobodyThere);
}

}  // namespace
}  // namespace lrd::net
