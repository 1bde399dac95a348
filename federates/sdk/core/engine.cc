#include "federates/sdk/core/engine.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/str_cat.h"
#include "federates/sdk/core/diagnosis.h"
#include "model/greeting.h"
#include "model/text.h"
#include "net/status.h"

namespace lrd::core {
namespace {

// Long enough for an observer that keeps up to get a federate's last messages.
constexpr Duration kObserverLinger = std::chrono::milliseconds(100);

absl::Status CheckClassName(std::string_view name) {
  if (!name.empty() && name.size() <= kMaxNameSize) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a class's name must have 1 to ", kMaxNameSize, " bytes"));
}

}  // namespace

absl::Status CheckView(const v1::View& view, MemberId self) {
  const auto loss = std::ranges::find(view.losses(), self, &v1::Loss::member);
  if (loss != view.losses().end()) {
    return absl::AbortedError(absl::StrCat(loss->name(), " was evicted: ", loss->reason()));
  }
  if (!view.error().empty()) return absl::AbortedError("the run failed: " + view.error());
  if (std::ranges::count(view.members(), self, &v1::Member::id) == 0) {
    return absl::AbortedError("this federate is no longer a member of the federation");
  }
  return absl::OkStatus();
}

Engine::Engine(Config config) : parts_(std::move(config)) {}

absl::StatusOr<uint32_t> Engine::Publish(std::string_view class_name, bool timestamped,
                                         bool best_effort) {
  LRD_RETURN_IF_ERROR(CheckClassName(class_name));
  if (parts_.config.observer) {
    return absl::FailedPreconditionError(absl::StrCat(
        parts_.config.name, " is an observer, and so cannot publish '", class_name, "'"));
  }
  return parts_.publisher.Publish(class_name, timestamped && parts_.config.regulating, best_effort,
                                  parts_.now);
}

absl::StatusOr<uint32_t> Engine::Subscribe(std::string_view class_name,
                                           std::optional<std::string> region) {
  LRD_RETURN_IF_ERROR(CheckClassName(class_name));
  LRD_ASSIGN_OR_RETURN(const Subscriber::Subscription made,
                       parts_.subscriber.Subscribe(class_name, std::move(region)));
  // Only one who publishes a class can have borrowed from its objects.
  if (const uint32_t class_id = parts_.publisher.IdOf(class_name); class_id != 0 && !made.saved) {
    for (const auto& [object, loan] : parts_.publisher.borrowed().objects()) {
      if (loan.class_id == class_id) parts_.subscriber.KeepOwnLoan(made.id, object, loan.payload);
    }
  }
  if (HasMetPeers() && !made.saved)
    parts_.outbox.Announce(Kind::kSubscribe, made.id,
                           ToProto(class_name, made).SerializeAsString());
  return made.id;
}

absl::StatusOr<uint32_t> Engine::Resubscribe(std::string_view class_name,
                                             std::optional<std::string> region) {
  const Subscriber::Subscription& old = parts_.subscriber.subscriptions().find(class_name)->second;
  if (old.saved && parts_.outbox.is_repeating()) return old.id;
  LRD_RETURN_IF_ERROR(Unsubscribe(class_name, /*tell=*/true).status());
  return Subscribe(class_name, std::move(region));
}

void Engine::MoveRegion(std::string_view class_name, std::string_view region) {
  Subscriber::Subscription& subscription =
      parts_.subscriber.subscriptions().find(class_name)->second;
  if (subscription.region == region || (subscription.saved && parts_.outbox.is_repeating())) return;
  subscription.region = region;
  if (HasMetPeers())
    parts_.outbox.Announce(Kind::kMoveRegion, subscription.id,
                           ToProto(class_name, subscription).SerializeAsString());
}

absl::StatusOr<uint32_t> Engine::Unsubscribe(std::string_view class_name, bool tell) {
  LRD_ASSIGN_OR_RETURN(const uint32_t id,
                       parts_.subscriber.Unsubscribe(
                           class_name, tell ? std::optional(time().granted()) : std::nullopt));
  if (HasMetPeers()) parts_.outbox.Announce(Kind::kUnsubscribe, id);
  return id;
}

void Engine::Restore(const v1::SavedEngine& saved) {
  parts_.Load(saved);
  saved_promise_ = {FromProto(saved.firm()), Duration(saved.lookahead_ns())};
}

absl::Status Engine::EndSetUp() {
  parts_.outbox.EndSetUp();
  for (const auto& [class_name, subscription] : parts_.subscriber.subscriptions()) {
    if (!subscription.saved || subscription.renewed) continue;
    return absl::FailedPreconditionError(
        absl::StrCat(parts_.config.name, " subscribed to '", class_name,
                     "' when it was saved, and must do so again before it advances, if need be in "
                     "its restore callback"));
  }
  return absl::OkStatus();
}

absl::Status Engine::SetLookahead(Duration lookahead) {
  if (lookahead < Duration(0)) return absl::InvalidArgumentError("lookahead cannot be negative");
  if (parts_.time.pending()) {
    return absl::FailedPreconditionError("lookahead cannot change while an advance is pending");
  }
  parts_.time.SetLookahead(lookahead);
  parts_.outbox.ReleaseThrough(parts_.time.firm());
  return absl::OkStatus();
}

void Engine::Resign() {
  saver_.OnResign();
  parts_.resigned = true;
  goodbye_owed_ = parts_.time.Close();
  parts_.inbox.Drain(Tag::Forever(), [](const Delivery&, std::string_view) {});
  parts_.subscriber.ready().Clear();
}

void Engine::SayGoodbye() {
  parts_.outbox.Close(*std::exchange(goodbye_owed_, std::nullopt));
  parts_.time.PromiseForever();
  parts_.WritePromise();
  parts_.said_goodbye = true;
  RequestAcks();
}

void Engine::RequestAcks() {
  parts_.transport->RequestAcks(parts_.now);
  observers_wait_until_ = parts_.resigned ? parts_.now + kObserverLinger : parts_.now;
}

bool Engine::IsDrained() const {
  return !goodbye_owed_ &&
         std::ranges::all_of(parts_.transport->Unacknowledged(), [&](const auto& receiver) {
           return receiver.observer && parts_.now >= observers_wait_until_;
         });
}

void Engine::Begin(const Ticket& ticket, multicast::Link* link, Instant now) {
  parts_.now = now;
  parts_.self = ticket.response.member();
  parts_.save_round = ticket.save_round;
  parts_.transport.emplace(
      multicast::Transport::Options{
          .self = parts_.self,
          .key = DataKey(ticket.response.key(), ticket.member),
          .socket_buffer_size = ticket.socket_buffer_size,
          .multicast = ticket.multicast,
          .always_multicast = ticket.always_multicast,
          .silence_timeout = Duration(ticket.response.silence_timeout_ns()),
          .joined = ticket.asked,
          .segment = ticket.segment},
      link, &reader_, now);
  parts_.writer.Attach(&*parts_.transport);
  parts_.combiner.Attach(parts_.self, &*parts_.transport);
  membership_.set_network(
      {ticket.response.key(), ticket.member.datagram_size(), ticket.member.data_address().ip()});
  Publisher::Routes routes;
  for (const auto& [name, channel] : ticket.routes.channels()) {
    routes[name] = channel % kTimeChannel;
  }
  parts_.publisher.SetRoutes(std::move(routes));
}

void Engine::OnView(const v1::View& view, Instant now) {
  parts_.now = now;
  parts_.Fail(CheckView(view, parts_.self));
  if (!failure().ok()) return;
  saver_.OnView(view);
  membership_.OnView(view);
}

void Engine::Start(Duration time) {
  if (parts_.restored) {
    parts_.time.Resume(saved_promise_.first, saved_promise_.second);
    parts_.Thaw();
    parts_.outbox.Stamp(parts_.time.firm());
    return parts_.time.Request(parts_.time.granted(), /*next_event=*/false);
  }
  if (parts_.config.incarnation > 1 && !parts_.config.observer) {
    parts_.outbox.Announce(Kind::kRestarted);
  }
  parts_.time.Start(time);
  parts_.outbox.Stamp(Tag{time});
  parts_.time.Request(Tag{time}, /*next_event=*/false);
}

v1::Declaration Engine::Declaration() const {
  v1::Declaration declaration;
  declaration.set_name(parts_.config.name);
  for (const auto& published : parts_.publisher.classes())
    declaration.add_publishes(published.name);
  for (const auto& [name, subscription] : parts_.subscriber.subscriptions()) {
    declaration.add_subscribes(name);
    if (subscription.region) declaration.add_within_region(name);
  }
  return declaration;
}

v1::HeartbeatRequest Engine::Heartbeat(Instant now) const {
  v1::HeartbeatRequest request;
  request.set_preparing(!begun());
  if (!begun()) return request;
  for (const auto& [id, peer] : parts_.peers) request.set_newest_peer(id);
  for (const auto& [member, length] : parts_.transport->liveness().Silent(now)) {
    v1::HeartbeatRequest::Silence& silence = *request.add_silent();
    silence.set_member(member);
    silence.set_length_ns(length.count());
  }
  return request;
}

std::optional<v1::HoldRequest> Engine::Hold() const {
  const Pacer& pacer = parts_.pacer;
  if (!pacer.pace().changing() || !pacer.has_clock() || !time().started() || parts_.config.observer)
    return std::nullopt;
  v1::HoldRequest request;
  request.set_number(pacer.pace().number());
  request.set_member(parts_.self);
  request.set_view(membership_.view());
  request.add_members(parts_.self);
  for (const auto& [id, peer] : parts_.peers) {
    if (!peer.observer && !peer.loss) request.add_members(id);
  }
  if (!time().granted().IsForever()) request.set_granted_ns(time().granted().time.count());
  const bool holds_others = parts_.config.regulating && !parts_.resigned;
  request.set_reached_ns(
      std::min(*pacer.TimeNow(),
               holds_others ? time().Target(parts_.inbox.Earliest()).time : model::kForever)
          .count());
  request.set_clock_ns(pacer.clock_time().count());
  return request;
}

v1::LeaveRequest Engine::LeaveRequest() const {
  v1::LeaveRequest request;
  request.set_member(parts_.self);
  if (parts_.config.regulating) *request.mutable_reached() = ToProto(parts_.time.granted().Next());
  return request;
}

void Engine::OnHeartbeatAnswered(Instant asked) {
  if (begun()) parts_.transport->liveness().OnRegistryRenewal(asked);
}

void Engine::OnDatagram(absl::Span<char> datagram, Instant now) {
  if (!failure().ok()) return;
  parts_.now = now;
  parts_.transport->OnDatagram(datagram, now);
}

bool Engine::ReadNeighbours(Instant now) {
  parts_.now = now;
  return failure().ok() && parts_.transport->ReadNeighbours(now);
}

void Engine::Update(Instant now) {
  if (!begun() || !failure().ok()) return;
  parts_.now = now;
  if (membership_.has_work()) membership_.Update();
  if (greeter_.has_work()) greeter_.Update();
  // The model may have seen what only we hold of a lost member, so the others must get it first.
  if (goodbye_owed_ && !membership_.has_work()) SayGoodbye();
  parts_.combiner.Apply();
  Advance(now);
  if (saver_.has_work()) [[unlikely]] {
    saver_.Update();
    Advance(now);
  }
  if (parts_.combiner.OwesPromise(now)) parts_.WritePromise(/*repeat=*/true);
  parts_.combiner.Combine();
  flow_.Update();
  parts_.transport->Flush(now);
  // The peers of one that is done may have forgotten it before it hears that it has left.
  if (parts_.transport->liveness().IsCutOff(now) && !(parts_.resigned && IsDrained()))
      [[unlikely]] {
    // The greetings may be starving the registry too. No grant is given meanwhile.
    const bool greeting = time().granted() == Tag::BeforeStart();
    if (!greeting ||
        parts_.transport->liveness().IsCutOff(now - model::TimeToGreet(parts_.peers.size())))
      parts_.Fail(CutOffError(parts_));
  }
}

Instant Engine::next_time() const {
  if (!begun() || !failure().ok()) return kNever;
  Instant next = std::min(parts_.transport->next_time(), parts_.combiner.next_time());
  if (parts_.pacer.is_active()) {
    const Duration target =
        parts_.time.pending() ? parts_.time.Target(parts_.inbox.Earliest()).time : model::kForever;
    next = std::min({next, parts_.pacer.WhenDue(target), parts_.pacer.WhenDue(alarm_)});
  }
  for (const Instant other :
       {greeter_.next_time(), parts_.time.next_time(), observers_wait_until_}) {
    if (other > parts_.now) next = std::min(next, other);
  }
  return next;
}

void Engine::Advance(Instant now) {
  parts_.now = now;
  TimeKeeper& time = parts_.time;
  while (time.pending() && failure().ok() && !parts_.frozen) {
    // Our own conditional promise counts only once it is written, so this may take a second round.
    for (Tag before = Tag::BeforeStart(); before != time.firm();) {
      before = time.firm();
      time.Raise(parts_.inbox.Earliest(), parts_.outbox.NextHeld(), parts_.now);
      parts_.WritePromise();
      if (!time.awaiting_event()) break;
      time.Raise(parts_.inbox.Earliest(), parts_.outbox.NextHeld(), parts_.now);
    }
    const Tag target = time.Target(parts_.inbox.Earliest());
    if (deferring_ || !MayGrant(target) || saver_.Holds(target)) return;
    if (parts_.pacer.is_active()) {
      parts_.Fail(parts_.pacer.OnGrant(time.granted().time, target.time));
      if (!failure().ok() || parts_.pacer.slip_owed()) return;
    }
    Grant(target);
  }
}

bool Engine::MayGrant(Tag target) {
  multicast::Transport& transport = *parts_.transport;
  if (!parts_.time.CanGrant(target) || !transport.liveness().HasLease(parts_.now)) return false;
  if (parts_.pacer.is_active() && target.time != parts_.time.granted().time &&
      !parts_.pacer.IsDue(target.time)) {
    return false;
  }
  // The others lift their throttles during a change, so nobody may run away meanwhile.
  if (parts_.config.regulating && !parts_.config.constrained && membership_.IsChanging()) {
    return false;
  }
  if (transport.IsBacklogged()) transport.Flush(parts_.now);
  return !transport.IsBacklogged();
}

void Engine::Grant(Tag tag) {
  TimeKeeper& time = parts_.time;
  const bool early = tag < time.limit();

  if (tag.time != time.granted().time) microsteps_ = 0;
  const bool first = time.granted() == Tag::BeforeStart();
  time.Grant(tag);
  parts_.outbox.Stamp(time.firm());
  parts_.publisher.OnGrant(tag);
  if (parts_.config.checkpoint_every != Duration(0)) saver_.OnGrant(tag);
  const uint64_t given = parts_.subscriber.timestamped_given();
  const std::string* last_sender = &parts_.config.name;
  const auto accept = [&](const Delivery& delivery, std::string_view payload) {
    last_sender = delivery.sender;
    parts_.Accept(delivery, payload);
  };
  if (first) [[unlikely]] {
    parts_.subscriber.BeginCatchUp();
    parts_.inbox.Drain({tag.time - Duration(1), Tag::kLastMicrostep}, accept);
    parts_.subscriber.EndCatchUp(tag);
  }
  parts_.inbox.Drain(tag, accept);
  if (early && ++microsteps_ > parts_.config.max_microsteps) [[unlikely]] {
    parts_.Fail(absl::ResourceExhaustedError(absl::StrCat(
        "a zero-delay loop through ", *last_sender, " and ", parts_.config.name, " has run for ",
        parts_.config.max_microsteps, " microsteps at ", model::FormatTime(tag.time),
        "; give one of them lookahead, or raise the option max_microsteps")));
  }
  // The event was for the engine alone, so the model's request stands.
  if (early && parts_.subscriber.timestamped_given() == given) time.Request(time.limit(), true);
}

Wait Engine::Explain(Instant now) const {
  if (std::optional<Wait> wait = membership_.Explain()) return *std::move(wait);
  if (!earliest_start() && !parts_.resigned) return greeter_.Explain();
  if (std::optional<Wait> wait = saver_.Explain()) return *std::move(wait);
  return ExplainWait(parts_, now);
}

}  // namespace lrd::core
