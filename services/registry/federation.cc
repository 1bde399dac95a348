#include "services/registry/federation.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/greeting.h"
#include "model/text.h"
#include "multicast/liveness.h"
#include "net/address.h"
#include "net/seal.h"
#include "net/status.h"

namespace lrd::services {
namespace {

constexpr size_t kJoinIdSize = 16;
constexpr int kObserverLossesKept = 4;

template <typename Field, typename Predicate>
void EraseIf(Field& field, Predicate doomed) {
  field.erase(std::remove_if(field.begin(), field.end(), doomed), field.end());
}

bool OnLoopback(const v1::Member& member) {
  return net::Address{member.data_address().ip()}.IsLoopback();
}

bool IsDispensable(const v1::Member& member) {
  return member.terms().observer() && !member.terms().recorder();
}

}  // namespace

Federation::Stored Federation::New(std::string key, Duration silence_timeout) {
  Stored stored;
  stored.set_key(std::move(key));
  stored.set_silence_timeout_ns(silence_timeout.count());
  stored.mutable_view()->set_number(1);
  return stored;
}

Federation::Federation(Stored stored, Instant now) : stored_(std::move(stored)) {
  // A lease given before a restart may still be running.
  for (const v1::Member& member : view().members()) health_[member.id()] = {now, now};
}

v1::View& Federation::Change() {
  stored_.mutable_view()->set_number(view().number() + 1);
  return *stored_.mutable_view();
}

const v1::Member* Federation::Find(uint32_t member) const {
  const auto found = std::ranges::lower_bound(view().members(), member, {}, &v1::Member::id);
  return found != view().members().end() && found->id() == member ? &*found : nullptr;
}

absl::StatusOr<v1::JoinResponse> Federation::Join(const v1::JoinRequest& request, Instant now) {
  const v1::Member& joiner = request.member();
  LRD_RETURN_IF_ERROR(model::CheckName("the federate's name", joiner.name()));
  if (request.wire_version() != net::kWireVersion || joiner.join_id().size() != kJoinIdSize) {
    return absl::FailedPreconditionError(
        absl::StrCat(joiner.name(), " speaks wire version ", request.wire_version(),
                     ", and the services version ", net::kWireVersion, "; use one release of LRD"));
  }
  if (!view().error().empty()) return absl::AbortedError("the run failed: " + view().error());
  if (view().closed()) return absl::AbortedError("the run has already finished");
  v1::JoinResponse response;
  response.set_key(stored_.key());
  response.set_silence_timeout_ns(stored_.silence_timeout_ns());
  std::vector<uint32_t> in_the_way;  // Observers, which must not keep a federate out.
  const auto gives_way = [&](const v1::Member& m) {
    return IsDispensable(m) && !IsDispensable(joiner);
  };
  for (const v1::Member& member : view().members()) {
    if (member.join_id() == joiner.join_id()) {
      response.set_member(member.id());
      return response;
    }
    if (member.name() == joiner.name()) {
      const std::string taken =
          absl::StrCat("a federate named ", member.name(), " has joined already");
      return member.incarnation() < joiner.incarnation() ? absl::UnavailableError(taken)
                                                         : absl::AlreadyExistsError(taken);
    }
    if (OnLoopback(member) == OnLoopback(joiner)) continue;
    in_the_way.push_back(member.id());
    if (!gives_way(member)) {
      return absl::FailedPreconditionError(
          absl::StrCat("only one of ", joiner.name(), " and ", member.name(),
                       " is on loopback; name an interface (--interface, or LRD_INTERFACE) for all "
                       "or for none"));
    }
  }
  for (const uint32_t id : in_the_way)
    Lose(id, absl::StrCat("it is on another network than ", joiner.name()));
  if (view().members_size() == kMaxMembers) {
    const std::string limit =
        absl::StrCat("a federation may have at most ", kMaxMembers, " members");
    const auto observer = std::ranges::find_if(view().members(), gives_way);
    if (observer == view().members().end()) return absl::ResourceExhaustedError(limit);
    Lose(observer->id(), limit);
  }
  stored_.set_last_member(stored_.last_member() + 1);
  response.set_member(stored_.last_member());
  v1::View& next = Change();
  v1::Member& member = *next.add_members() = joiner;
  member.set_id(response.member());
  member.set_suspended(false);
  for (v1::Loss& loss : *next.mutable_losses()) {
    if (loss.name() == joiner.name()) loss.set_awaited(false);
  }
  health_[member.id()] = {now, now + model::TimeToGreet(view().members_size())};
  return response;
}

void Federation::Leave(const v1::LeaveRequest& request) {
  if (Find(request.member()) == nullptr) return;
  const auto order = [](const v1::Tag& tag) { return std::pair(tag.ns(), tag.microstep()); };
  if (order(request.reached()) > order(view().reached()))
    *stored_.mutable_view()->mutable_reached() = request.reached();
  Remove(request.member());
}

void Federation::Remove(uint32_t member) {
  EraseIf(*Change().mutable_members(), [&](const v1::Member& m) { return m.id() == member; });
  health_.erase(member);
  PassSyncPoints();
}

void Federation::Evict(const std::string& name, uint32_t incarnation, const std::string& reason) {
  const auto member = std::ranges::find(view().members(), name, &v1::Member::name);
  if (member != view().members().end() && member->incarnation() <= incarnation) {
    Lose(member->id(), reason);
  }
}

void Federation::Lose(uint32_t member, const std::string& reason) {
  const v1::Member& lost = *Find(member);
  v1::View& next = *stored_.mutable_view();
  if (lost.terms().observer()) {
    const auto of_observer = [](const v1::Loss& loss) { return loss.terms().observer(); };
    if (std::ranges::count_if(next.losses(), of_observer) == kObserverLossesKept) {
      next.mutable_losses()->erase(std::ranges::find_if(next.losses(), of_observer));
    }
  }
  v1::Loss& loss = *next.add_losses();
  loss.set_member(member);
  loss.set_name(lost.name());
  loss.set_incarnation(lost.incarnation());
  *loss.mutable_terms() = lost.terms();
  loss.set_reason(reason);
  loss.set_regulating(lost.regulating());
  if (!lost.terms().observer()) {
    loss.set_awaited(lost.terms().on_loss() == v1::LOSS_POLICY_RESTART);
    // In the same view, so that no survivor goes on without it.
    if (lost.terms().on_loss() == v1::LOSS_POLICY_FAIL && next.error().empty()) {
      next.set_error(absl::StrCat(lost.name(), " was lost: ", reason));
    }
  }
  Remove(member);
}

void Federation::SetSuspended(const std::string& name, bool suspended, Instant now) {
  for (v1::Member& member : *stored_.mutable_view()->mutable_members()) {
    if (member.name() != name || member.suspended() == suspended) continue;
    member.set_suspended(suspended);
    health_[member.id()].judged_from = std::max(health_[member.id()].judged_from, now);
    Change();
  }
}

void Federation::Start(uint32_t beacon_sender) {
  if (view().started()) return;
  Change().set_started(true);
  stored_.set_last_founder(stored_.last_member());
  stored_.mutable_view()->set_beacon_sender(beacon_sender);
}

void Federation::Close(const std::string& error) {
  if (view().closed()) return;
  Change().set_closed(true);
  if (view().error().empty()) stored_.mutable_view()->set_error(error);
}

v1::SaveRequest Federation::RequestSave(const v1::SaveRequest& request) {
  v1::SaveRequest& save = *stored_.mutable_view()->mutable_save();
  if (request.withdrawn() && request.number() != save.number()) return save;
  if (!request.withdrawn()) {
    save.set_number(save.number() + 1);
    save.set_at_ns(std::max<int64_t>(request.at_ns(), -1));
  }
  save.set_withdrawn(request.withdrawn());
  Change();
  return save;
}

absl::Status Federation::Reach(const v1::ReachRequest& request) {
  auto& points = *stored_.mutable_view()->mutable_sync_points();
  auto point = std::ranges::find(points, request.label(), &v1::SyncPoint::label);
  if (point == points.end()) {
    if (points.size() == kMaxSyncPoints) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "a federation may have at most ", kMaxSyncPoints, " labels; a label can be used again"));
    }
    points.Add()->set_label(request.label());
    point = points.end() - 1;
  }
  if (request.count() > point->passed() &&
      std::ranges::count(point->waiting(), request.member()) == 0) {
    point->add_waiting(request.member());
    Change();
    PassSyncPoints();
  }
  return absl::OkStatus();
}

void Federation::PassSyncPoints() {
  if (std::ranges::any_of(view().losses(), &v1::Loss::awaited)) return;
  for (v1::SyncPoint& point : *stored_.mutable_view()->mutable_sync_points()) {
    const auto there = [&](const v1::Member& member) {
      return member.terms().observer() || std::ranges::count(point.waiting(), member.id()) != 0;
    };
    if (point.waiting().empty() || !std::ranges::all_of(view().members(), there)) continue;
    point.set_passed(point.passed() + 1);
    point.clear_waiting();
  }
}

absl::Status Federation::Heartbeat(const v1::HeartbeatRequest& request, Instant now) {
  const auto health = health_.find(request.member());
  if (health == health_.end()) {
    const auto loss = std::ranges::find(view().losses(), request.member(), &v1::Loss::member);
    return absl::AbortedError(loss == view().losses().end() ? "it is not a member"
                                                            : loss->reason());
  }
  if (!health->second.condemned.empty()) return absl::AbortedError(health->second.condemned);
  health->second.heard = now;
  health->second.newest_peer = std::max(health->second.newest_peer, request.newest_peer());
  if (request.preparing())
    health->second.judged_from = now + model::TimeToGreet(view().members_size());
  health->second.cannot_hear.clear();
  for (const auto& silence : request.silent()) {
    health->second.cannot_hear[silence.member()] = Duration(silence.length_ns());
  }
  const auto is_too_long = [&](const auto& silence) {
    return Duration(silence.length_ns()) >= timeout();
  };
  if (std::ranges::any_of(request.silent(), is_too_long)) OnTime(now);
  return absl::OkStatus();
}

std::vector<uint32_t> Federation::Witnesses(Instant now) const {
  std::vector<uint32_t> witnesses;
  for (const auto& [id, health] : health_) {
    if (health.condemned.empty() && now - health.heard < timeout() / 2 &&
        !Find(id)->terms().observer()) {
      witnesses.push_back(id);
    }
  }
  return witnesses;
}

void Federation::Judge(Instant now) {
  const auto is_open = [&](uint32_t id) {
    return health_.contains(id) && health_.at(id).condemned.empty();
  };
  const auto exempt = [&](uint32_t id) {
    return Find(id)->suspended() || Find(id)->terms().external();
  };
  const std::vector<uint32_t> witnesses = Witnesses(now);
  std::map<uint32_t, int> silences;
  for (const uint32_t witness : witnesses) {
    for (const auto& [silent, length] : health_[witness].cannot_hear) {
      if (!is_open(silent) || exempt(silent) || Find(silent)->terms().observer()) continue;
      ++silences[witness];
      ++silences[silent];
    }
  }
  for (const uint32_t witness : witnesses) {
    for (const auto& [silent, length] : health_[witness].cannot_hear) {
      if (length < timeout() || !is_open(witness) || !is_open(silent) || exempt(silent) ||
          health_[witness].heard - health_[silent].judged_from < timeout()) {
        continue;
      }
      const std::string period = model::FormatTime(timeout());
      // A member that has not heard of this joiner may still be advancing. Unless an older peer
      // speaks up, it is the joiner that has to go, though never for an observer.
      const bool unknown = view().started() && witness > std::max({silent, stored_.last_founder(),
                                                                   health_[silent].newest_peer});
      if (unknown && (length < 2 * timeout() || Find(silent)->terms().observer())) continue;
      const bool blame_witness =
          unknown || (std::ranges::count(witnesses, silent) != 0 && !exempt(witness) &&
                      silences[witness] > silences[silent]);
      if (blame_witness) {
        health_[witness].condemned =
            absl::StrCat("no datagram from ", Find(silent)->name(), " reached it for ", period);
      } else {
        health_[silent].condemned =
            absl::StrCat(Find(witness)->name(), " heard nothing from it for ", period);
      }
    }
  }
}

void Federation::OnTime(Instant now) {
  Judge(now);
  std::map<uint32_t, std::string> due;
  for (const auto& [id, health] : health_) {
    // The margin is for clocks that run at different rates.
    const Duration lease = multicast::Liveness::LeaseFor(timeout()) + timeout() / 100;
    if (!health.condemned.empty() && now >= health.heard + lease) due[id] = health.condemned;
  }
  for (const auto& [id, reason] : due) Lose(id, reason);
}

std::vector<v1::Member> Federation::Unheard(Instant now) const {
  std::vector<v1::Member> unheard;
  for (const auto& [id, health] : health_) {
    if (now - health.heard >= timeout()) unheard.push_back(*Find(id));
  }
  return unheard;
}

}  // namespace lrd::services
