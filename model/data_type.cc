#include "model/data_type.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace lrd::model {

std::string DataType::Definition() const {
  if (kind == "basic") return absl::StrCat(bits, " bits, ", endian, " endian");
  std::vector<std::string> words;
  words.reserve(parts.size());
  for (const Part& part : parts) {
    words.push_back(kind == "enumerated"
                        ? absl::StrCat(part.name, "=", part.values)
                        : absl::StrCat(part.values, part.values.empty() ? "" : " -> ", part.name,
                                       ": ", part.data_type));
  }
  if (kind == "enumerated") std::ranges::sort(words);
  words.insert(words.begin(),
               {encoding, discriminant.empty() ? base : absl::StrCat(discriminant, ": ", base),
                cardinality});
  std::erase(words, "");
  return absl::StrJoin(words, ", ");
}

std::vector<std::string_view> DataType::Uses() const {
  std::vector<std::string_view> uses;
  if (!base.empty()) uses.push_back(base);
  for (const Part& part : parts) {
    if (!part.data_type.empty()) uses.push_back(part.data_type);
  }
  return uses;
}

}  // namespace lrd::model
