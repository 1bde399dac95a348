#include "federates/sdk/core/object_table.h"

#include <algorithm>
#include <random>

#include "gtest/gtest.h"

namespace lrd::core {
namespace {

TEST(ObjectTableTest, AgreesWithAPlainListThroughAddsAndRemovals) {
  using List = std::vector<std::pair<uint64_t, int>>;
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  ObjectTable<int> table;
  List list;
  for (int value = 0; value < 5000; ++value) {
    const uint64_t id = random() % 50;
    const auto known = std::ranges::find(list, id, &List::value_type::first);
    const int* found = table.Find(id);
    ASSERT_EQ(found == nullptr ? -1 : *found, known == list.end() ? -1 : known->second);
    ASSERT_EQ(table.Add(id, value), known == list.end());
    if (known == list.end()) {
      list.emplace_back(id, value);
    } else if (value % 3 != 0) {
      table.Remove(id);
      list.erase(known);
    }
    List visited;
    table.ForEach([&](uint64_t each, int object) { visited.emplace_back(each, object); });
    ASSERT_EQ(visited, list);
  }
}

}  // namespace
}  // namespace lrd::core
