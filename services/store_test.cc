#include "services/store.h"

#include <sqlite3.h>

#include <filesystem>
#include <fstream>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd::services {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

TEST(StoreTest, KeepsRowsInAPrivateFileThatOnlyOneMayOpen) {
  const std::string path = testing::TempDir() + "rows.db";
  const std::string bytes("a\0b", 3);
  {
    Store store = *OpenSqliteStore(path);
    store.Put("kept", "old");
    store.Put("kept", bytes);
    store.Put("erased", "x");
    store.Erase("erased");
    EXPECT_THAT(OpenSqliteStore(path).status().message(), HasSubstr("another lrd serve has it"));
  }
  EXPECT_THAT(OpenSqliteStore(path)->TakeRows(), ElementsAre(Pair("kept", bytes)));
  EXPECT_EQ(static_cast<int>(std::filesystem::status(path).permissions()), 0600);
}

TEST(StoreTest, RefusesALaterFormatAndAFileOfAnotherKind) {
  const std::string path = testing::TempDir() + "later.db";
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  sqlite3_exec(database, "PRAGMA user_version = 99", nullptr, nullptr, nullptr);
  sqlite3_close(database);
  EXPECT_THAT(OpenSqliteStore(path).status().message(), HasSubstr("has format 99"));
  std::ofstream(path) << std::string(200, 'x');
  EXPECT_THAT(OpenSqliteStore(path).status().message(),
              HasSubstr("later.db: file is not a database"));
}

}  // namespace
}  // namespace lrd::services
