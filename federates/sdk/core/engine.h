// All of one federate's protocol logic, with no I/O, no clock and no thread. The SDK drives it with
// sockets and gRPC, and the simulator with a modelled network.
//
// Its life:
//   Publish(), Subscribe(), sends    at any time
//   Begin()                          when the registry's view says that the federation has started
//   earliest_start()                 is set once the peers have answered; ask the TimeService
//   Start()                          with the time that it gave
//   Request(), pending()             again and again
//   Resign(), IsDrained()            and then leave the registry
//
// Call Update() after each batch of calls or datagrams, and again no later than next_time().

#ifndef LRD_FEDERATES_SDK_CORE_ENGINE_H_
#define LRD_FEDERATES_SDK_CORE_ENGINE_H_

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "federates/sdk/core/flow_control.h"
#include "federates/sdk/core/greeter.h"
#include "federates/sdk/core/membership.h"
#include "federates/sdk/core/ownership.h"
#include "federates/sdk/core/parts.h"
#include "federates/sdk/core/saver.h"
#include "federates/sdk/core/stream_reader.h"
#include "proto/data.pb.h"
#include "proto/registry.pb.h"

namespace lrd::core {

class Engine {
 public:
  // What the services gave this member when it joined.
  struct Ticket {
    v1::Member member;
    v1::JoinResponse response;
    Instant asked;  // When the request to join was sent.
    v1::Routes routes;
    uint64_t save_round = 0;
    bool multicast = false;
    bool always_multicast = false;
    size_t socket_buffer_size = 0;
    std::optional<multicast::Segment> segment;
  };

  explicit Engine(Config config);
  Engine(const Engine&) = delete;

  // ---- For the model.

  // A class is timestamped only if this federate is regulating.
  absl::StatusOr<uint32_t> Publish(std::string_view class_name, bool timestamped,
                                   bool best_effort = false);
  absl::StatusOr<uint32_t> Subscribe(std::string_view class_name,
                                     std::optional<std::string> region = std::nullopt);
  // Returns the id of the subscription that takes the old one's place. After the start that is a
  // new one, and the old one's objects leave.
  absl::StatusOr<uint32_t> Resubscribe(std::string_view class_name,
                                       std::optional<std::string> region);
  // Only for a subscription that has one.
  void MoveRegion(std::string_view class_name, std::string_view region);
  absl::StatusOr<uint32_t> Unsubscribe(std::string_view class_name, bool tell = false);
  void FollowOwnership() { parts_.subscriber.FollowOwnership(); }
  Ownership& ownership() { return ownership_; }
  void WantDepartures() { parts_.subscriber.set_wants_departures(true); }

  // Sends never block. While IsBacklogged(), the model should wait before it sends more.
  Outbox& outbox() { return parts_.outbox; }
  // After the start: an interaction in receive order that is no part of the model's state.
  void Note(uint32_t class_id, std::string_view payload) {
    parts_.publisher.Write({.class_id = class_id, .payload = payload}, {});
  }
  bool IsBacklogged() const { return parts_.transport && parts_.transport->IsBacklogged(); }

  // Whether it is time to Update(), after a run of sends.
  bool HasFullTrain() const {
    return parts_.transport->MostUnsent() >= parts_.transport->train_payload();
  }
  bool has_unsent() const { return parts_.transport && parts_.transport->MostUnsent() > 0; }

  // Asks for `limit`, or with `next_event`, for the tag of any earlier delivery. Nothing else may
  // be pending. Once the request is no longer pending, the events up to the grant are ready.
  void Request(Tag limit, bool next_event) {
    parts_.time.Request(limit, next_event);
    parts_.pacer.OnRequest();
  }
  // Meanwhile promises go out, but nothing is granted. A grant changes what the model's calls act
  // on, so it must not overtake them.
  void set_deferring(bool deferring) { deferring_ = deferring; }
  bool is_deferring() const { return deferring_; }
  absl::Status SetLookahead(Duration lookahead);

  // Moves the ready deliveries into `batch`, which must be empty.
  void TakeDeliveries(net::ByteQueue& batch) { parts_.subscriber.ready().swap(batch); }
  bool has_deliveries() const { return !parts_.subscriber.ready().empty(); }

  void set_blocked(FlowControl::Blocked blocked) { flow_.set_blocked(blocked); }

  void Resign();
  // Asks the peers to acknowledge all that was written; IsDrained() says when they have.
  void RequestAcks();
  bool IsDrained() const;

  // ---- Checkpoints.

  Saver& saver() { return saver_; }
  // Before all else. The model then declares what it did, and EndSetUp() follows.
  void Restore(const v1::SavedEngine& saved);
  absl::Status EndSetUp();

  // ---- From the services.

  void Begin(const Ticket& ticket, multicast::Link* link, Instant now);
  void OnView(const v1::View& view, Instant now);
  const std::optional<Tag>& earliest_start() const { return greeter_.earliest_start(); }
  // Asks for the start time as the first grant.
  void Start(Duration time);
  void Fail(absl::Status status) { parts_.Fail(std::move(status)); }

  v1::Declaration Declaration() const;
  v1::HeartbeatRequest Heartbeat(Instant now) const;
  v1::LeaveRequest LeaveRequest() const;
  void OnHeartbeatAnswered(Instant asked);

  // ---- Real time.

  Pacer& pacer() { return parts_.pacer; }
  // While the pacer is active, call this before a request and before each update.
  void OnClock(const clock::Reading& reading, Instant now) {
    parts_.Fail(parts_.pacer.OnClock(reading, now));
  }
  // Has next_time() come when this logical time is due.
  void set_alarm(Duration time) { alarm_ = time; }
  // The answer to a pace that is changing, once this member can give it.
  std::optional<v1::HoldRequest> Hold() const;

  // ---- From the network and the timer.

  void OnDatagram(absl::Span<char> datagram, Instant now);
  // Takes what the neighbours have written. Returns whether there was anything.
  bool ReadNeighbours(Instant now);
  // Only after Begin(), to introduce neighbours.
  multicast::Transport& transport() { return *parts_.transport; }
  void Update(Instant now);
  // The part of Update() that writes promises and grants. It leaves sending for later.
  void Advance(Instant now);
  Instant next_time() const;

  // ---- State.

  // Once this is not OK, the member is out of the run and does nothing more.
  const absl::Status& failure() const { return parts_.failure; }
  const Parts& parts() const { return parts_; }
  const TimeKeeper& time() const { return parts_.time; }
  bool begun() const { return parts_.transport.has_value(); }
  // Grows whenever a peer's stream has moved on.
  uint64_t bytes_read() const { return reader_.bytes_read(); }

  // Whether taking the deliveries may free a sender, so that Update() should follow.
  bool is_throttling() const { return flow_.is_throttling(); }

  // Why the start, a grant, a send or a drain has not come about. Only after Begin().
  Wait Explain(Instant now) const;

 private:
  bool HasMetPeers() const { return begun() || parts_.restored; }
  void SayGoodbye();
  bool MayGrant(Tag target);
  void Grant(Tag tag);

  Parts parts_;
  Greeter greeter_{&parts_};
  Membership membership_{&parts_, &greeter_};
  FlowControl flow_{&parts_, &membership_};
  Saver saver_{&parts_, &membership_};
  Ownership ownership_{&parts_};
  StreamReader reader_{&parts_, &greeter_, &membership_, &flow_, &saver_};
  std::pair<Tag, Duration> saved_promise_;  // With its lookahead.
  uint32_t microsteps_ = 0;                 // The grants at this instant.
  bool deferring_ = false;
  Duration alarm_ = model::kForever;
  std::optional<Tag> goodbye_owed_;
  Instant observers_wait_until_;  // How long a drain waits for observers.
};

// Why the view ends the run for `self`, or OK if it does not.
absl::Status CheckView(const v1::View& view, MemberId self);

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_ENGINE_H_
