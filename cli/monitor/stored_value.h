// Values that outlast their messages, and the text that the page shows for them.

#ifndef LRD_CLI_MONITOR_STORED_VALUE_H_
#define LRD_CLI_MONITOR_STORED_VALUE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lrd/values.h"

namespace lrd::monitor {

// Keeps the bytes, and decodes them only when somebody looks. The object model must outlive it.
class StoredValue {
 public:
  // Of a larger value, only the size is kept.
  static constexpr size_t kMaxSize = 2048;

  using Rows = std::vector<std::pair<std::string, std::string>>;

  void Set(const Value& value);

  // Whether it has been set.
  bool has_value() const { return has_value_; }
  // If it is a plain number.
  std::optional<double> Number() const;
  // One short line; empty if it has no value.
  std::string Text() const;
  // Adds a row for each field, however deep, with its dotted path from `name`.
  void Flatten(const std::string& name, Rows& rows) const;

  // Roughly, what it takes of the heap.
  size_t heap_size() const {
    return contents_.capacity() > std::string().capacity() ? contents_.capacity() : 0;
  }

 private:
  std::optional<Datum> Decode() const;

  std::string contents_;  // An array's layout, and then the bytes.
  const Encoding* encoding_ = nullptr;
  uint32_t size_ = 0;
  uint16_t layout_size_ = 0;
  ValueType type_ = ValueType::kBytes;
  bool has_value_ = false;
};

// One line, which ends in an ellipsis if it would be long.
std::string TextOf(const Datum& datum);

}  // namespace lrd::monitor

#endif  // LRD_CLI_MONITOR_STORED_VALUE_H_
