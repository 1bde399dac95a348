#include "cli/recordings/diff.h"

#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "model/tag.h"
#include "model/text.h"
#include "net/status.h"

namespace lrd::cli {
namespace {

using recorder::Event;
using recorder::Recording;

constexpr size_t kLongestLine = 1000;

auto Essence(const Event& e) {
  return std::tuple(e.by_clock ? model::Tag() : e.call.tag, e.message.sender, e.call.kind,
                    e.call.flags, e.call.class_name, e.call.object, e.call.name, e.call.fields);
}

using Wanted = absl::FunctionRef<bool(const Event&)>;

absl::StatusOr<const Event*> NextOf(absl::StatusOr<Recording::Reader>& reader, Wanted wanted) {
  LRD_RETURN_IF_ERROR(reader.status());
  for (;;) {
    LRD_ASSIGN_OR_RETURN(const Event* event, reader->Next());
    if (event == nullptr || wanted(*event)) return event;
  }
}

std::string Line(Json event) {
  if (event.is_null()) return "no more events";
  const model::Tag tag{Time(event.at("time_ns").get<int64_t>()), event.at("microstep")};
  std::string line =
      absl::StrCat(tag.ToString(), event.at("timestamped") ? "" : " (receive order)");
  for (const char* key : {"time_ns", "microstep", "timestamped", "clock_ns", "object_id"})
    event.erase(key);
  for (const auto& [key, part] : event.items()) {
    const bool plain = key == "sender" || key == "kind";
    absl::StrAppend(&line, " ",
                    plain ? part.get<std::string>() : absl::StrCat(key, "=", JsonText(part)));
  }
  return line.size() <= kLongestLine ? line : model::AsUtf8(line.substr(0, kLongestLine)) + "...";
}

}  // namespace

Json Comparison::ToJson() const {
  return {{"same", same()}, {"alike", alike}, {"first", first}, {"second", second}};
}

std::string Comparison::Describe() const {
  std::string text = absl::StrCat("< ", Line(first), "\n> ", Line(second), "\n");
  if (first.is_null() || second.is_null()) return text;
  std::vector<std::string> parts;
  for (const Json& change : Json::diff(first, second)) {
    if (change.at("path") != "/clock_ns")
      parts.push_back(change.at("path").get<std::string>().substr(1));
  }
  return absl::StrCat(text, "They differ in ",
                      parts.empty() ? "how their values are encoded" : model::ListNames(parts),
                      ".\n");
}

absl::StatusOr<Comparison> Compare(absl::StatusOr<Recording::Reader> first,
                                   absl::StatusOr<Recording::Reader> second, Wanted wanted) {
  for (uint64_t alike = 0;; ++alike) {
    LRD_ASSIGN_OR_RETURN(const Event* a, NextOf(first, wanted));
    LRD_ASSIGN_OR_RETURN(const Event* b, NextOf(second, wanted));
    if (a != nullptr && b != nullptr && Essence(*a) == Essence(*b)) continue;
    return Comparison{alike, a == nullptr ? Json() : EventToJson(*a),
                      b == nullptr ? Json() : EventToJson(*b)};
  }
}

absl::StatusOr<int> Diff(const std::vector<std::string>& paths,
                         const std::vector<std::string>& federates, bool json) {
  const auto compare = [&]() -> absl::StatusOr<Comparison> {
    LRD_ASSIGN_OR_RETURN(const auto first, Recording::Open(paths[0]));
    LRD_ASSIGN_OR_RETURN(const auto second, Recording::Open(paths[1]));
    LRD_ASSIGN_OR_RETURN(const Names names, FindFederates(*first, federates));
    return Compare(first->ReadEvents(), second->ReadEvents(), [&](const Event& event) {
      return names.empty() || names.contains(event.message.sender);
    });
  };
  const absl::StatusOr<Comparison> result = compare();
  // No trouble may pass for a difference.
  if (!result.ok()) return absl::InvalidArgumentError(result.status().message());
  if (json) {
    PrintJson(result->ToJson());
  } else if (!result->same()) {
    absl::PrintF("%s and %s differ at event %d:\n%s", paths[0], paths[1], result->alike + 1,
                 result->Describe());
  }
  return result->same() ? 0 : 1;
}

}  // namespace lrd::cli
