#ifndef LRD_FEDERATES_SDK_CORE_GREETER_H_
#define LRD_FEDERATES_SDK_CORE_GREETER_H_

#include <algorithm>
#include <optional>
#include <vector>

#include "federates/sdk/core/parts.h"
#include "federates/sdk/core/protos.h"
#include "proto/peer.pb.h"

namespace lrd::core {

// The exchange by which two members meet, at the start of a run or in the middle of it.
//
// Each writes a Hello with its subscriptions. The other answers with its objects, its promise, and
// a Welcome that gives the earliest tag at which it can still take input. A new member may start
// once it has every peer's Welcome, at a time no earlier than any of them.
class Greeter {
 public:
  explicit Greeter(Parts* parts) : parts_(*parts) {}

  void Greet(const std::vector<MemberId>& new_peers);
  // How far those came who have left.
  void set_reached(Tag tag) { reached_ = tag; }
  void OnHello(Peer& peer, const v1::Hello& hello);
  void OnWelcome(Peer& peer, const v1::Welcome& welcome);
  // Its answer still counts, if it gave one.
  void OnLeft(const Peer& peer) {
    if (!peer.observer) answer_of_leavers_ = std::max(answer_of_leavers_, peer.welcome);
  }
  void OnObserverBack(Peer& observer, Channel channel);

  // A later member of this name must not start before `tag`.
  void OnDeparture(const Peer& peer, Tag tag);

  // Answers the Hellos that can be answered, and finds out whether this member may start.
  void Update();
  // When Update() is next needed, if nothing happens before.
  Instant next_time() const { return earliest_start_ ? kNever : observer_deadline_; }
  bool has_work() const { return !earliest_start_ || unanswered_; }

  // Set once this member may start.
  const std::optional<Tag>& earliest_start() const { return earliest_start_; }
  Wait Explain() const;

 private:
  bool ShouldAnswer();
  void WriteWelcome(const std::vector<const Peer*>& to);

  Parts& parts_;
  bool unanswered_ = false;
  // Until when the start waits to hear from observers, so that they see the run from its beginning.
  Instant observer_deadline_ = kNever;
  Tag reached_;
  std::optional<Tag> answer_of_leavers_;
  std::optional<Tag> earliest_start_;
  std::map<const std::string*, Tag> departures_;  // By name.
};

v1::Subscription ToProto(std::string_view class_name, const Subscriber::Subscription& subscription);

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_GREETER_H_
