#ifndef LRD_SERVICES_TASK_GROUP_TASK_GROUP_H_
#define LRD_SERVICES_TASK_GROUP_TASK_GROUP_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "net/time.h"
#include "proto/groups.h"
#include "proto/stored.pb.h"
#include "proto/task_group.pb.h"
#include "services/models.h"
#include "services/task_group/placement.h"

namespace lrd::services {

// The manager's logic for one task group; proto/task_group.proto describes the calls.
//
// It never calls the registry. It compares its own state with the registry's newest view, and says
// what the registry has yet to be told, so nothing is lost if either of them restarts.
class TaskGroup {
 public:
  using Stored = v1::StoredGroup;

  // A federate that is lost more often than this fails the run.
  static constexpr uint32_t kMaxRestarts = 3;

  struct Orders {
    std::vector<v1::EvictRequest> evictions;
    std::vector<v1::SetSuspendedRequest> suspensions;
    std::optional<v1::StartRequest> start;
    std::optional<v1::CloseRequest> close;
  };

  // Checks the task, and fills in the defaults of its settings.
  static absl::StatusOr<Stored> New(const v1::AnnounceRequest& request);
  TaskGroup(Stored stored, Instant now);

  absl::StatusOr<v1::Assignment> Apply(const v1::ApplyRequest& request, Instant now);
  void Finish(const v1::FinishRequest& request);
  void OnSave(const v1::SaveReport& report);
  void OnProcess(const v1::ProcessReport& report, Instant now);
  void OnView(const v1::View& view, Instant now);
  void Fail(const std::string& error);
  void Stop(const std::string& reason);
  // Call after each of the above, and several times a second.
  void Advance(Instant now);
  // Notes the time so far in the group, for it to be stored.
  void Stamp(Instant now);

  // A watch of its owner's has begun (+1) or ended (-1).
  void CountOwner(int change, Instant now);

  // ---- For the node pool. Those that return a bool say whether they changed anything.

  std::vector<const v1::Seat*> Unplaced() const;
  bool OnPlacement(const absl::StatusOr<std::vector<Placement>>& placements, Instant now);
  // Whether a member on such a node is lost is for the registry to say.
  bool ForgetNodes(absl::FunctionRef<bool(const std::string&)> has_gone, Instant now);

  Orders PendingOrders() const;
  // All that the manager must keep the pieces of.
  InputFiles Files() const;

  bool ended() const { return IsOver(group()); }
  const v1::Group& group() const { return stored_.group(); }
  const Stored& stored() const { return stored_; }
  void set_ended_serial(uint64_t serial) { stored_.set_ended_serial(serial); }
  // Since it was placed.
  Duration Elapsed(Instant now) const;

 private:
  v1::Seat* FindSeat(const std::string& name);
  void Lose(v1::Seat& seat, const std::string& reason, Instant now);
  void CheckLimits(Instant now);
  void MaybeStart(Instant now);
  void MaybeFinish();

  Stored stored_;
  std::optional<v1::View> view_;
  Instant created_;  // Or placed, if that was later.
  Duration elapsed_before_;
  int owners_ = 0;
  Instant abandoned_;  // When it fails for want of an owner.
  Instant stuck_;      // Since when it has lacked what it does not queue for.
  Instant stranded_ = kNever;
  std::map<std::string, Instant> restarted_;  // When each seat's wait for a federate began anew.
  // Why each seat was first restarted, of which its later losses may only be the effects.
  std::map<std::string, std::string> first_losses_;
  Instant observers_deadline_ = kNever;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_TASK_GROUP_TASK_GROUP_H_
