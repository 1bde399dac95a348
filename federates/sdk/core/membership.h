#ifndef LRD_FEDERATES_SDK_CORE_MEMBERSHIP_H_
#define LRD_FEDERATES_SDK_CORE_MEMBERSHIP_H_

#include <map>
#include <optional>
#include <set>
#include <string>

#include "federates/sdk/core/greeter.h"
#include "federates/sdk/core/loss_agreement.h"
#include "federates/sdk/core/parts.h"
#include "proto/peer.pb.h"
#include "proto/registry.pb.h"

namespace lrd::core {

// The key with which a member seals its streams' datagrams.
std::string DataKey(std::string_view federation_key, const v1::Member& member);

// Follows the registry's views: takes on new peers, and lets go of those that left or were lost.
class Membership {
 public:
  // How this member reaches the others.
  struct Network {
    std::string federation_key;
    size_t datagram_size = 0;
    uint32_t ip = 0;
  };

  Membership(Parts* parts, Greeter* greeter) : parts_(*parts), greeter_(*greeter) {}

  void set_network(Network network) { network_ = std::move(network); }

  void OnView(const v1::View& view);
  void OnGoodbye(Peer& peer, Delivery delivery);
  void OnRemains(const Peer& peer, const v1::Remains& remains);

  // Carries the agreement on lost members forward.
  void Update();
  uint64_t view() const { return view_; }
  bool has_work() const { return !lost_.empty(); }

  // Whether grants are held up by a member that is joining, lost or being restarted.
  bool IsChanging() const;
  // Empty unless a loss or a restart is holding things up.
  std::optional<Wait> Explain() const;

 private:
  void ChooseHub(const v1::View& view);
  void Add(const v1::Member& member);
  void OnLeft(Peer& peer);
  void Freeze(Peer& peer);
  void Report();
  void Settle(Peer& peer, Tag tag);
  void Forget(Peer& peer);

  Parts& parts_;
  Greeter& greeter_;
  Network network_;
  uint64_t view_ = 0;
  LossAgreement agreement_;
  std::set<MemberId> lost_;  // Peers whose bytes are kept for the other survivors.
  std::set<std::string> awaited_names_;
  // Lost regulators whose promise stays in force until their successor has joined.
  std::map<MemberId, std::string> placeholders_;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_MEMBERSHIP_H_
