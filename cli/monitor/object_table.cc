#include "cli/monitor/object_table.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace lrd::monitor {
namespace {

using cli::Json;

// Numbers sort before texts, and those before objects that lack the value.
struct Row {
  enum class Rank { kNumber, kText, kMissing };

  const Object* object = nullptr;
  Rank rank = Rank::kNumber;
  double number = 0;
  std::string text;
};

// Puts "car-9" before "car-10".
int CompareNaturally(std::string_view a, std::string_view b) {
  const size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
  const auto digits = [&](std::string_view text) {
    return std::find_if_not(text.begin() + same, text.end(), absl::ascii_isdigit) - text.begin() -
           same;
  };
  // At the start of a number, a text that has none there goes by its character instead.
  const bool within = same > 0 && absl::ascii_isdigit(a[same - 1]);
  if (digits(a) != digits(b) && (within || (digits(a) > 0 && digits(b) > 0)))
    return digits(a) < digits(b) ? -1 : 1;
  return a.compare(b);
}

const StoredValue& ValueOf(const Scene& scene, const Object& object, std::string_view attribute) {
  static const StoredValue& none = *new StoredValue;
  const std::vector<std::string>& columns = scene.classes()[object.class_index].columns;
  const size_t column = std::ranges::find(columns, attribute) - columns.begin();
  return column < object.values.size() ? object.values[column] : none;
}

Row MakeRow(const Scene& scene, const Object& object, std::string_view sort) {
  const auto by_text = [&](std::string text) {
    return Row{&object, Row::Rank::kText, 0, std::move(text)};
  };
  if (sort == "name") return by_text(object.name);
  if (sort == "class") return by_text(scene.classes()[object.class_index].name);
  if (sort == "owner") return by_text(scene.senders()[object.owner].name);
  if (sort == "updated") return {.object = &object, .number = ToSeconds(object.updated)};
  if (!sort.starts_with('.')) return {.object = &object, .number = 1.0 * object.serial};
  const StoredValue& value = ValueOf(scene, object, sort.substr(1));
  if (!value.has_value()) return {&object, Row::Rank::kMissing};
  const std::optional<double> number = value.Number();
  if (number && !std::isnan(*number)) return {.object = &object, .number = *number};
  return by_text(value.Text());
}

bool Precedes(const Row& a, const Row& b, bool descending) {
  if (a.rank != b.rank) return a.rank < b.rank;
  if (a.number != b.number) return (a.number < b.number) != descending;
  if (a.text != b.text) return (CompareNaturally(a.text, b.text) < 0) != descending;
  return a.object->serial < b.object->serial;
}

bool Matches(const Scene& scene, const Object& object, const TableQuery& query) {
  const std::string& class_name = scene.classes()[object.class_index].name;
  const auto has = [&](std::string_view text) {
    return absl::StrContainsIgnoreCase(text, query.search);
  };
  return scene.IsShown(object) && (query.class_name.empty() || class_name == query.class_name) &&
         (query.search.empty() || has(object.name) || has(class_name) ||
          has(scene.senders()[object.owner].name));
}

std::vector<std::string> AttributesOf(const Scene& scene, const std::string& class_name) {
  std::vector<std::string> all;
  for (const Scene::Class& each : scene.classes()) {
    if (!class_name.empty() && each.name == class_name) return each.columns;
    for (const std::string& column : each.columns) {
      if (all.size() < TableQuery::kMostSharedColumns && std::ranges::count(all, column) == 0)
        all.push_back(column);
    }
  }
  return all;
}

Json ToJson(const Scene& scene, const Object& object, Json values) {
  return {{"serial", object.serial},
          {"name", object.name},
          {"class", object.class_index},
          {"owner", scene.senders()[object.owner].name},
          {"updated_ns", object.updated.count()},
          {"values", std::move(values)}};
}

}  // namespace

Json ListObjects(const Scene& scene, const TableQuery& query) {
  std::vector<Row> rows;
  for (const auto& [id, object] : scene.population().objects()) {
    if (Matches(scene, object, query)) rows.push_back(MakeRow(scene, object, query.sort));
  }
  const size_t first = std::min(query.first, rows.size());
  const size_t count = std::min({query.count, TableQuery::kMostRows, rows.size() - first});
  // A merge sort stays within bounds even for names on which the natural order is not consistent.
  std::vector<const Row*> order;
  order.reserve(rows.size());
  for (const Row& row : rows) order.push_back(&row);
  std::ranges::stable_sort(
      order, [&](const Row* a, const Row* b) { return Precedes(*a, *b, query.descending); });

  const std::vector<std::string> attributes = AttributesOf(scene, query.class_name);
  Json listed = Json::array();
  for (const Row* row : std::span(order).subspan(first, count)) {
    Json values = Json::array();
    for (const std::string& name : attributes)
      values.push_back(ValueOf(scene, *row->object, name).Text());
    listed.push_back(ToJson(scene, *row->object, std::move(values)));
  }
  return {{"total", rows.size()}, {"first", first}, {"attributes", attributes}, {"rows", listed}};
}

Json DescribeObject(const Scene& scene, uint32_t serial) {
  for (const auto& [id, object] : scene.population().objects()) {
    if (object.serial != serial) continue;
    StoredValue::Rows fields;
    for (size_t column = 0; column < object.values.size(); ++column)
      object.values[column].Flatten(scene.classes()[object.class_index].columns[column], fields);
    Json values = Json::array();
    for (const auto& [name, text] : fields) values.push_back(Json::array({name, text}));
    Json json = ToJson(scene, object, std::move(values));
    json["removed"] = !scene.IsShown(object);
    return json;
  }
  return nullptr;
}

}  // namespace lrd::monitor
