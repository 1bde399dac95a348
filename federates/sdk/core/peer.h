#ifndef LRD_FEDERATES_SDK_CORE_PEER_H_
#define LRD_FEDERATES_SDK_CORE_PEER_H_

#include <bitset>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "federates/sdk/core/inbox.h"
#include "federates/sdk/core/publisher.h"

namespace lrd::core {

// What this member knows of another.
struct Peer {
  MemberId id = 0;
  const std::string* name = nullptr;
  bool regulating = false;
  bool observer = false;
  bool dispensable = false;  // An observer that is not the recorder, and so is never waited for.

  // ---- The greeting.
  std::optional<std::vector<Publisher::Subscription>> hello;  // Received, and not yet answered.
  bool restored = false;                                      // It goes on from a checkpoint.
  bool answered = false;
  std::optional<Tag> welcome;  // Its answer to ours.

  // ---- Reading its streams.
  struct Entry {
    uint32_t subscription = 0;
    Channel channel = 0;
    bool within_region = false;
  };
  std::vector<Entry> entries;  // By its class id: which subscription of ours takes the class.
  std::bitset<multicast::kMaxChannels> routed = 1 << kCommonChannel;
  Inbox::Source* source = nullptr;
  Tag promised = Tag::BeforeStart();
  Tag last_event;

  // How far its common stream has been read, and how far when this member last combined promises.
  uint64_t common_read = 0;
  uint64_t listed = 0;

  std::optional<Tag> goodbye;

  // The last rounds of saving in which it has stopped, and stored its state.
  uint64_t stopped_in = 0;
  uint64_t stored_in = 0;

  // ---- Flow control.
  bool throttled = false;
  size_t extra_allowance = 0;

  // ---- Once it is lost.
  struct Loss {
    bool restarting = false;
    bool told = false;  // Its goodbye had come before.
    std::map<Channel, uint64_t> held;
    // The fences that could not be honoured when they were read, and its promise before each.
    std::vector<std::pair<Fence, Tag>> open_fences;
    std::optional<Tag> settled;
  };
  std::optional<Loss> loss;
};

// The peers, in the order of their ids, with a quick look-up.
class Peers {
 public:
  Peer& Add(MemberId id, std::string_view name) {
    Peer& peer = ordered_[id];
    peer.id = id;
    peer.name = Intern(name);
    return *(index_[id] = &peer);
  }
  const std::string* Intern(std::string_view name) { return &*names_.emplace(name).first; }
  void Remove(MemberId id) {
    index_.erase(id);
    ordered_.erase(id);
  }
  Peer* Find(MemberId id) const {
    const auto found = index_.find(id);
    return found == index_.end() ? nullptr : found->second;
  }

  auto begin() { return ordered_.begin(); }
  auto end() { return ordered_.end(); }
  auto begin() const { return ordered_.begin(); }
  auto end() const { return ordered_.end(); }
  size_t size() const { return ordered_.size(); }

 private:
  std::map<MemberId, Peer> ordered_;
  absl::flat_hash_map<MemberId, Peer*> index_;
  // Never shrinks, so that deliveries can point to names, and compare them by address.
  std::set<std::string, std::less<>> names_;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_PEER_H_
