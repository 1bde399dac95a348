#ifndef LRD_SERVICES_REGISTRY_FEDERATION_H_
#define LRD_SERVICES_REGISTRY_FEDERATION_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "net/time.h"
#include "proto/registry.pb.h"
#include "proto/stored.pb.h"

namespace lrd::services {

// The registry's logic for one federation; proto/registry.proto describes the calls. Every change
// that must be stored gives the view a new number.
//
// A member is evicted when it is known to be dead, or when a peer has not heard it for the silence
// timeout. Losing touch with the registry alone is never a reason. If the registry hears both
// parties to a silence, it evicts the one that is involved in more of them, after its lease is out.
class Federation {
 public:
  using Stored = v1::StoredRegistry;

  static constexpr int kMaxMembers = 1024;
  static constexpr int kMaxSyncPoints = 4096;

  static Stored New(std::string key, Duration silence_timeout);
  Federation(Stored stored, Instant now);

  absl::StatusOr<v1::JoinResponse> Join(const v1::JoinRequest& request, Instant now);
  void Leave(const v1::LeaveRequest& request);
  void Evict(const std::string& name, uint32_t incarnation, const std::string& reason);
  void SetSuspended(const std::string& name, bool suspended, Instant now);
  absl::Status Heartbeat(const v1::HeartbeatRequest& request, Instant now);
  v1::SaveRequest RequestSave(const v1::SaveRequest& request);
  absl::Status Reach(const v1::ReachRequest& request);
  void Start(uint32_t beacon_sender);
  void Close(const std::string& error);

  // Carries out the evictions that are due. Call it several times in each silence timeout.
  void OnTime(Instant now);

  // The members that have missed their heartbeats for a whole timeout, and so may be dead.
  std::vector<v1::Member> Unheard(Instant now) const;

  const v1::Member* Find(uint32_t member) const;
  const v1::View& view() const { return stored_.view(); }
  const Stored& stored() const { return stored_; }

 private:
  struct Health {
    Instant heard;                             // Its last heartbeat that was answered with OK.
    Instant judged_from;                       // Silence before this does not count.
    std::map<uint32_t, Duration> cannot_hear;  // As of `heard`.
    uint32_t newest_peer = 0;
    std::string condemned;  // Why it is about to be evicted.
  };

  Duration timeout() const { return Duration(stored_.silence_timeout_ns()); }
  v1::View& Change();
  void Remove(uint32_t member);
  void Lose(uint32_t member, const std::string& reason);
  void PassSyncPoints();
  // The members that are alive to the registry, and whose reports count.
  std::vector<uint32_t> Witnesses(Instant now) const;
  void Judge(Instant now);

  Stored stored_;
  std::map<uint32_t, Health> health_;
};

}  // namespace lrd::services

#endif  // LRD_SERVICES_REGISTRY_FEDERATION_H_
