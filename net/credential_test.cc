#include "net/credential.h"

#include <sys/stat.h>

#include <filesystem>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd::net {
namespace {

using testing::HasSubstr;

TEST(CredentialTest, IsMadeOnceAndPrivately) {
  const std::string path = testing::TempDir() + "/new/folder/credential";
  EXPECT_THAT(LoadCredential(path).status().message(), HasSubstr("copy it from the host"));
  const auto made = LoadOrCreateCredential(path);
  ASSERT_TRUE(made.ok()) << made.status();
  EXPECT_EQ(LoadOrCreateCredential(path)->private_key, made->private_key);
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms{0600});
}

TEST(CredentialTest, RefusesAReadableOrCutFile) {
  const std::string path = testing::TempDir() + "/credential";
  ASSERT_TRUE(LoadOrCreateCredential(path).ok());
  chmod(path.c_str(), 0644);
  EXPECT_THAT(LoadCredential(path).status().message(), HasSubstr("chmod 600"));
  chmod(path.c_str(), 0600);
  std::filesystem::resize_file(path, 600);
  EXPECT_THAT(LoadCredential(path).status().message(), HasSubstr("copy it again"));
}

}  // namespace
}  // namespace lrd::net
