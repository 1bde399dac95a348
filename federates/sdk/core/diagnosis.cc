#include "federates/sdk/core/diagnosis.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/text.h"

namespace lrd::core {
namespace {

std::vector<std::string> NamesOf(const Parts& parts,
                                 const std::vector<multicast::SendStream::Receiver>& receivers) {
  std::vector<std::string> names;
  for (const auto& [id, peer] : parts.peers) {
    if (std::ranges::count(receivers, id, &multicast::SendStream::Receiver::id) != 0) {
      names.push_back(*peer.name);
    }
  }
  return names;
}

Wait ExplainPace(const Parts& parts) {
  const Pacer& pacer = parts.pacer;
  if (!pacer.has_clock()) return {{"its clock"}, "to lock"};
  if (pacer.pace().changing()) {
    Wait wait{.why = "to agree the pace, for which it must be running, with its clock locked"};
    for (const MemberId id : pacer.holdouts().missing()) {
      if (const Peer* peer = parts.peers.Find(id)) wait.who.push_back(*peer->name);
    }
    return wait.who.empty() ? Wait{{"TimeService"}, "to agree the pace; is that service running?"}
                            : wait;
  }
  return pacer.pace().paused() ? Wait{{"`lrd resume`"}, "because the run is paused"} : Wait{};
}

// The regulators with the least promise. Others may be short too, but often only because of these.
Wait ExplainBound(const Parts& parts, Tag target) {
  const Tag bound = parts.time.Bound();
  Wait wait;
  for (const auto& [id, peer] : parts.peers) {
    if (parts.time.PromiseOf(id) == bound) wait.who.push_back(*peer.name);
  }
  wait.why = bound == Tag::BeforeStart()
                 ? "to finish joining"
                 : absl::StrCat("to advance: messages may still come for ", bound.ToString(),
                                ", and this federate asked for ", target.ToString());
  return wait;
}

}  // namespace

Wait ExplainWait(const Parts& parts, Instant now) {
  const multicast::Transport& transport = *parts.transport;
  if (Wait wait{NamesOf(parts, transport.Blockers()),
                "to take the data already sent, and make room"};
      !wait.who.empty()) {
    return wait;
  }
  if (parts.time.pending()) {
    const Tag target = parts.time.Target(parts.inbox.Earliest());
    if (!parts.pacer.IsDue(target.time)) return ExplainPace(parts);
    if (!parts.time.CanGrant(target) || parts.time.Bound() == Tag::BeforeStart()) {
      return ExplainBound(parts, target);
    }
    if (!transport.liveness().HasLease(now)) {
      return {{"the registry"},
              "or all other members, to confirm that this one is still in the run"};
    }
  }
  return {NamesOf(parts, transport.Unacknowledged()), "to acknowledge the data sent"};
}

absl::Status CutOffError(const Parts& parts) {
  std::vector<std::string> silent = {"the registry"};
  for (const auto& [id, length] : parts.transport->liveness().Silent(parts.now)) {
    silent.push_back(*parts.peers.Find(id)->name);
  }
  return absl::UnavailableError(
      absl::StrCat(parts.config.name, " is cut off at ", parts.time.granted().ToString(),
                   ": it has lost touch with ", model::ListNames(silent)));
}

}  // namespace lrd::core
