#include "federates/gateway/object_names.h"

#include <map>

#include "net/bytes.h"

namespace lrd::gateway {
namespace {

constexpr std::string_view kMark = "gateway1";

}  // namespace

void ObjectNames::Add(const std::string& name, ObjectId object) {
  ids_[name] = object;
  names_[object] = name;
}

void ObjectNames::Remove(ObjectId object) {
  if (const auto known = names_.extract(object)) ids_.erase(known.mapped());
}

ObjectId ObjectNames::Find(const std::string& name) const {
  const auto found = ids_.find(name);
  if (found != ids_.end()) return found->second;
  throw Error(Error::Code::kNotFound, "this federate has not registered the object '" + name + "'");
}

std::string ObjectNames::Save() const {
  size_t most = kMark.size() + net::kMaxVarintSize;
  for (const auto& [name, object] : ids_) most += net::kMaxVarintSize + name.size() + sizeof object;
  std::string bytes(most, '\0');
  net::ByteWriter out(bytes.data());
  out.Bytes(kMark);
  out.Varint(ids_.size());
  // In order, so that a checkpoint repeats.
  for (const auto& [name, object] :
       std::map<std::string_view, ObjectId>(ids_.begin(), ids_.end())) {
    out.String(name);
    out.Fixed(object);
  }
  bytes.resize(out.size());
  return bytes;
}

std::string_view ObjectNames::Restore(std::string_view state) {
  // It was saved by a federate of the SDK, whose place the client takes.
  if (!state.starts_with(kMark)) return state;
  net::ByteReader in(state.substr(kMark.size()));
  *this = {};
  for (uint64_t count = in.Varint(); count > 0 && in.ok(); --count) {
    const std::string name(in.String());
    Add(name, in.Fixed<ObjectId>());
  }
  return in.rest();
}

}  // namespace lrd::gateway
