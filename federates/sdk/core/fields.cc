#include "federates/sdk/core/fields.h"

#include "absl/container/flat_hash_set.h"

namespace lrd::core {
namespace {

bool IsRegion(const Value& value) { return value.type == ValueType::kRegion; }

// Takes the next field, and returns its whole encoding; nothing at the end.
[[gnu::always_inline]] inline std::string_view TakeField(net::ByteReader& in, Value& value) {
  const std::string_view before = in.rest();
  return ReadField(in, value) ? before.substr(0, before.size() - in.rest().size()) : "";
}

// Whether `update` has the fields of `stored`, in their order and with their sizes.
bool HasShapeOf(std::string_view update, std::string_view stored) {
  if (update.size() != stored.size()) return false;
  net::ByteReader in(update);
  for (Value value; !in.empty();) {
    const char* head = in.rest().begin();
    if (!ReadField(in, value)) return false;
    // A few bytes, for which a loop is quicker than a call.
    for (const char* other = stored.begin() + (head - update.begin());
         head != value.bytes.begin();) {
      if (*head++ != *other++) return false;
    }
  }
  return true;
}

}  // namespace

std::string NameAndFields(std::string_view name, std::string_view fields) {
  std::string payload(net::kMaxVarintSize + name.size(), '\0');
  net::ByteWriter out(payload.data());
  out.String(name);
  payload.resize(out.size());
  return payload.append(fields);
}

void MergeValues(std::string_view update, std::string& payload) {
  net::ByteReader name(payload);
  name.String();
  const size_t first = payload.size() - name.rest().size();
  if (HasShapeOf(update, name.rest())) [[likely]] {
    update.copy(payload.data() + first, update.size());
    return;
  }
  // Updates mostly list their fields in the same order, so each search starts where the last ended.
  size_t next = first;
  const auto replace = [&](size_t from, size_t to, const Value& wanted, std::string_view with) {
    net::ByteReader stored(std::string_view(payload).substr(from, to - from));
    Value old;
    for (std::string_view field; !(field = TakeField(stored, old)).empty();) {
      if (old.name != wanted.name || IsRegion(old) != IsRegion(wanted)) continue;
      const size_t at = field.data() - payload.data();
      payload.replace(at, field.size(), with);
      next = at + with.size();
      return true;
    }
    return false;
  };
  net::ByteReader in(update);
  Value value;
  for (std::string_view field; !(field = TakeField(in, value)).empty();) {
    if (!replace(next, payload.size(), value, field) && !replace(first, next, value, field)) {
      next = payload.append(field).size();
    }
  }
}

bool StripValues(std::string_view fields, std::string& payload) {
  absl::flat_hash_set<std::string_view> names;
  net::ByteReader in(fields);
  for (Value value; ReadField(in, value);) names.insert(value.name);
  const auto [name, stored] = SplitName(payload);
  const std::string left =
      SelectValues(stored, [&](std::string_view n) { return !names.contains(n); });
  payload = NameAndFields(name, left);
  return !left.empty();
}

std::string SelectValues(std::string_view fields,
                         absl::FunctionRef<bool(std::string_view)> wanted) {
  std::string selected;
  net::ByteReader in(fields);
  Value value;
  for (std::string_view field; !(field = TakeField(in, value)).empty();) {
    if (!IsRegion(value) && wanted(value.name)) selected.append(field);
  }
  return selected;
}

std::optional<std::string_view> FindRegion(std::string_view fields) {
  std::optional<std::string_view> region;
  net::ByteReader in(fields);
  for (Value value; ReadField(in, value);) {
    if (IsRegion(value)) region = value.bytes;
  }
  return region;
}

}  // namespace lrd::core
