// Who may update what, and how that changes.
//
// One member holds each object. It alone places and removes it, and may lend attributes to others,
// who can give them only back. Every change is an event from the one who gives something up, after
// its last update; the taker starts when its grant reaches that. So there are never two owners, and
// no arbiter. What a departed member leaves behind has nobody to give it: there the first claim in
// the order of events wins, which all the claimants see alike.

#ifndef LRD_FEDERATES_SDK_CORE_OWNERSHIP_H_
#define LRD_FEDERATES_SDK_CORE_OWNERSHIP_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "federates/sdk/core/parts.h"
#include "lrd/ownership.h"
#include "proto/peer.pb.h"

namespace lrd::core {

class Ownership {
 public:
  // For the model. `about` has the object, its class and name, the attributes and any values.
  struct Notice {
    lrd::Ownership::Kind kind;
    std::string other;
    v1::Handover about;
  };

  explicit Ownership(Parts* parts) : parts_(*parts), outbox_(parts->outbox) {}

  // As in Federate.
  absl::Status Offer(uint64_t object, const Attributes& attributes);
  absl::Status Acquire(uint64_t object, const Attributes& attributes);
  absl::Status Transfer(uint64_t object, std::string_view to, Attributes attributes);
  bool Owns(uint64_t object, std::string_view attribute);
  absl::Status RequestValues(uint64_t object);

  // Acts on an ownership event or a departure. Call it when the model comes to that delivery, and
  // not before, so that nothing is taken from a model that has not been told.
  std::vector<Notice> Take(const Delivery& delivery, std::string_view payload);

 private:
  absl::Status CheckTakesPart() const;
  // A borrower's attributes are filled in, if there are none.
  absl::Status CheckOwned(uint64_t object, Attributes& attributes);
  v1::Handover Describe(v1::Handover::Verb verb, uint64_t object, const Attributes& attributes);
  void Give(uint64_t object, std::string_view to, const Attributes& attributes);

  void OnRequest(const std::string& asker, const v1::Handover& request);
  void OnGift(const std::string& giver, const v1::Handover& gift);
  void OnReturn(const std::string& borrower, const v1::Handover& returned);
  void TakeBack(uint64_t object, std::string_view fields);
  void OnDeparture(const std::string& name);
  void EndLoan(uint64_t object);

  Parts& parts_;
  Outbox& outbox_;
  std::vector<Notice> notices_;
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_OWNERSHIP_H_
