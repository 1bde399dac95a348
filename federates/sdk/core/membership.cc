#include "federates/sdk/core/membership.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "net/crypto.h"

namespace lrd::core {

using Standing = multicast::Liveness::Standing;

std::string DataKey(std::string_view federation_key, const v1::Member& member) {
  return net::DeriveKey(federation_key, member.join_id(), "lrd data");
}

void Membership::OnView(const v1::View& view) {
  view_ = view.number();
  parts_.time.OnView(parts_.self, view_);

  std::set<MemberId> present;
  std::vector<MemberId> survivors;
  std::vector<MemberId> added;
  for (const v1::Member& member : view.members()) {
    present.insert(member.id());
    const bool observer = member.terms().observer();
    if (!observer) survivors.push_back(member.id());
    if (member.id() == parts_.self || (observer && parts_.config.observer)) continue;
    if (parts_.peers.Find(member.id()) == nullptr) {
      Add(member);
      added.push_back(member.id());
    }
    const bool excused = member.suspended() || parts_.peers.Find(member.id())->goodbye;
    parts_.transport->liveness().SetStanding(member.id(), observer  ? Standing::kIgnored
                                                          : excused ? Standing::kExcused
                                                                    : Standing::kJudge);
  }

  awaited_names_.clear();
  bool any_loss = false;
  for (const v1::Loss& loss : view.losses()) {
    if (loss.terms().observer()) continue;
    any_loss = true;
    if (loss.awaited()) awaited_names_.insert(loss.name());
    Peer* peer = parts_.peers.Find(loss.member());
    // It was lost before we met it, but its successor is waited for all the same.
    if (peer == nullptr && loss.awaited() && loss.regulating() &&
        placeholders_.emplace(loss.member(), loss.name()).second) {
      parts_.time.AddRegulator(loss.member());
    }
    if (peer == nullptr || peer->loss) continue;
    peer->loss = {.restarting = loss.terms().on_loss() == v1::LOSS_POLICY_RESTART,
                  .told = peer->goodbye.has_value()};
    lost_.insert(peer->id);
  }
  ChooseHub(view);
  for (const MemberId id : lost_) Freeze(*parts_.peers.Find(id));

  std::vector<Peer*> left;
  for (auto& [id, peer] : parts_.peers) {
    if (!present.contains(id) && !peer.loss) left.push_back(&peer);
  }
  for (Peer* peer : left) OnLeft(*peer);
  std::erase_if(placeholders_, [&](const auto& entry) {
    if (awaited_names_.contains(entry.second)) return false;
    parts_.time.RemoveRegulator(entry.first);
    return true;
  });

  greeter_.set_reached(FromProto(view.reached()));
  greeter_.Greet(added);
  agreement_.OnView(view_, std::move(survivors));
  if (any_loss && !parts_.config.observer) Report();
}

void Membership::ChooseHub(const v1::View& view) {
  // The one with the shortest step is the most often in a call, where it can do the work.
  std::vector<std::pair<uint64_t, MemberId>> ranked;
  if (std::ranges::count_if(view.members(), &v1::Member::regulating) >=
      parts_.config.large_federation) {
    for (const v1::Member& member : view.members()) {
      if (member.regulating() && member.constrained())
        ranked.emplace_back(member.step_ns() - 1, member.id());
    }
  }
  std::ranges::sort(ranked);
  const auto ids = std::views::values(ranked);
  parts_.combiner.OnView({ids.begin(), ids.end()}, view.members().rbegin()->id());
}

void Membership::Add(const v1::Member& member) {
  Peer& peer = parts_.peers.Add(member.id(), member.name());
  peer.regulating = member.regulating();
  peer.observer = member.terms().observer();
  peer.dispensable = peer.observer && !member.terms().recorder();
  peer.source = parts_.inbox.Open(peer.name);
  if (member.terms().bequeaths()) parts_.subscriber.AddBequeather(peer.name);
  if (peer.regulating) parts_.time.AddRegulator(peer.id);
  parts_.transport->AddPeer(
      peer.id,
      {.key = DataKey(network_.federation_key, member),
       .datagram_size = std::min<size_t>(network_.datagram_size, member.datagram_size()),
       .distant = member.data_address().ip() != network_.ip,
       .observer = peer.dispensable},
      parts_.now);
}

void Membership::OnGoodbye(Peer& peer, Delivery delivery) {
  peer.goodbye = delivery.tag;
  if (peer.loss) return;  // Its other channels may still be short. Settle() tells the model.
  parts_.transport->StopSendingTo(peer.id);
  parts_.combiner.Elect();

  parts_.publisher.RemoveMember(peer.id);
  if (peer.observer) return;
  parts_.transport->liveness().SetStanding(peer.id, Standing::kExcused);
  if (peer.regulating) greeter_.OnDeparture(peer, delivery.tag);
  parts_.Receive(peer, delivery, "");
}

void Membership::OnLeft(Peer& peer) {
  // It waited until everyone but the observers had all of its bytes.
  if (parts_.config.observer && peer.welcome && !peer.goodbye) {
    for (const Kind kind : {Kind::kMissed, Kind::kGoodbye}) {
      Delivery delivery{.kind = kind,
                        .timestamped = peer.regulating,
                        .tag = peer.last_event,
                        .count = UINT64_MAX};
      parts_.Receive(peer, delivery, "");
    }
  }
  parts_.publisher.RemoveMember(peer.id);
  parts_.time.RemoveRegulator(peer.id);
  greeter_.OnLeft(peer);
  Forget(peer);
}

void Membership::Freeze(Peer& peer) {
  peer.loss->held = parts_.transport->Freeze(peer.id);
  if (peer.loss->settled) return;
  parts_.publisher.RemoveMember(peer.id);
  // Its conditional promise is void: the news of its loss is an event that it did not foresee.
  parts_.time.VoidConditional(peer.id);
  parts_.time.Uncover(peer.id);
  if (peer.regulating) peer.promised = std::max(peer.promised, parts_.time.PromiseOf(peer.id));
  parts_.transport->Reoffer(peer.id);  // Past any fence, so that the report covers all we hold.
}

void Membership::Report() {
  LossAgreement::Report report{.view = view_};
  v1::PeerRecord record;
  record.mutable_remains()->set_view(view_);
  for (const MemberId id : lost_) {
    const Peer& peer = *parts_.peers.Find(id);
    const Tag earliest = parts_.config.constrained ? parts_.time.EarliestInput() : Tag{};
    const LossAgreement::Holding& holding = report.holdings[id] = {
        .held = peer.loss->held,
        .tag = peer.loss->settled.value_or(std::max({earliest, peer.promised, peer.last_event})),
        .settled = peer.loss->settled.has_value()};
    v1::Remains::Holding& proto = *record.mutable_remains()->add_holdings();
    proto.set_member(id);
    proto.mutable_held()->insert(holding.held.begin(), holding.held.end());
    *proto.mutable_tag() = ToProto(holding.tag);
    proto.set_settled(holding.settled);
  }
  agreement_.OnReport(parts_.self, std::move(report));
  parts_.writer.WritePeerRecord(record);
}

void Membership::OnRemains(const Peer& peer, const v1::Remains& remains) {
  LossAgreement::Report report{.view = remains.view()};
  for (const v1::Remains::Holding& proto : remains.holdings()) {
    LossAgreement::Holding& holding = report.holdings[proto.member()];
    for (const auto& [channel, position] : proto.held()) {
      if (channel < multicast::kMaxChannels) holding.held[channel] = position;
    }
    holding.tag = FromProto(proto.tag());
    holding.settled = proto.settled();
  }
  agreement_.OnReport(peer.id, std::move(report));
}

void Membership::Update() {
  const bool observer = parts_.config.observer;
  // Nobody sends to a member that has said goodbye, so it only reports.
  if (parts_.said_goodbye || (!observer && !agreement_.Missing().empty())) return;
  bool any_settled = false;
  for (const MemberId id : std::set(lost_)) {
    Peer& peer = *parts_.peers.Find(id);
    if (observer) {  // It takes no part, and makes do with what it has.
      Settle(peer, std::max(peer.promised, peer.last_event));
      Forget(peer);
      continue;
    }
    const LossAgreement::Verdict verdict = agreement_.Decide(id);
    if (verdict.all_settled) {
      Forget(peer);
      continue;
    }
    if (peer.loss->settled) continue;
    bool complete = true;
    for (const auto& [channel, end] : verdict.ends) {
      complete &= parts_.transport->Fetch(id, channel, end.position, end.holder);
    }
    if (!complete) continue;
    peer.loss->held = parts_.transport->Freeze(id);
    Settle(peer, verdict.tag);
    any_settled = true;
  }
  if (any_settled) {
    Report();
    Update();  // Ours may have been the last report needed.
  }
}

void Membership::Settle(Peer& peer, Tag tag) {
  Peer::Loss& loss = *peer.loss;
  loss.settled = tag;
  if (peer.goodbye && !loss.told) {
    Delivery goodbye{.kind = Kind::kGoodbye,
                     .timestamped = peer.regulating,
                     .tag = *peer.goodbye,
                     .count = UINT64_MAX};
    parts_.Receive(peer, goodbye, "");
  } else if (!peer.goodbye) {
    LossDetail detail{.complete_before = peer.promised,
                      .restarting = loss.restarting,
                      .started = !peer.regulating || peer.promised >= Tag{}};
    for (const auto& [fence, promised] : loss.open_fences) {
      if (parts_.transport->ReadPosition(peer.id, fence.channel) >= fence.position) continue;
      detail.complete_before = std::min(detail.complete_before, promised);
    }
    Delivery lost{
        .kind = Kind::kLost, .timestamped = peer.regulating, .tag = tag, .count = UINT64_MAX};
    parts_.Receive(peer, lost, Bytes(&detail, sizeof detail).contents);
  }
  if (!peer.regulating) return;
  greeter_.OnDeparture(peer, tag);
  if (awaited_names_.contains(*peer.name)) {
    placeholders_[peer.id] = *peer.name;
    // The count sets our basis apart from those of survivors that have yet to settle.
    parts_.time.OnPromise(peer.id, {.firm = tag, .sent = UINT64_MAX, .conditional = tag});
  } else {
    parts_.time.RemoveRegulator(peer.id);
  }
}

void Membership::Forget(Peer& peer) {
  const MemberId id = peer.id;
  parts_.inbox.Close(peer.source);
  parts_.transport->RemovePeer(id);
  parts_.peers.Remove(id);
  lost_.erase(id);
}

bool Membership::IsChanging() const {
  return !lost_.empty() || !placeholders_.empty() || parts_.time.Bound() == Tag::BeforeStart();
}

std::optional<Wait> Membership::Explain() const {
  for (const MemberId id : lost_) {
    const Peer& peer = *parts_.peers.Find(id);
    // Once it is settled here, only a goodbye or a member that nothing else holds back waits for
    // the rest.
    const bool waits_for_all = parts_.resigned || !parts_.config.constrained;
    if (parts_.said_goodbye || (peer.loss->settled && !waits_for_all)) continue;
    Wait wait{.why = absl::StrCat("to agree on the last message of ", *peer.name)};
    for (const MemberId missing : agreement_.Missing()) {
      if (const Peer* other = parts_.peers.Find(missing)) wait.who.push_back(*other->name);
    }
    if (wait.who.empty()) wait.who = {"the other survivors"};
    return wait;
  }
  if (placeholders_.empty() || parts_.resigned) return std::nullopt;
  return Wait{{placeholders_.begin()->second}, "to be restarted"};
}

}  // namespace lrd::core
