#ifndef LRD_FEDERATES_SDK_CORE_LOSS_AGREEMENT_H_
#define LRD_FEDERATES_SDK_CORE_LOSS_AGREEMENT_H_

#include <cstdint>
#include <map>
#include <vector>

#include "federates/sdk/core/records.h"

namespace lrd::core {

// Works out where a lost member's streams end, and at which tag the survivors are told.
//
// The registry alone decides who the survivors are. On each of its views, every survivor stops
// taking the lost member's bytes and reports what it holds. All have the same reports, so all take
// the same maximum. If another member is lost meanwhile, they start again on the next view, where
// any that had settled report the result.
class LossAgreement {
 public:
  struct Holding {
    std::map<Channel, uint64_t> held;
    Tag tag;
    bool settled = false;
  };
  struct Report {
    uint64_t view = 0;
    std::map<MemberId, Holding> holdings;  // By lost member.
  };
  struct End {
    uint64_t position = 0;
    MemberId holder = 0;
  };
  struct Verdict {
    std::map<Channel, End> ends;
    Tag tag;
    bool all_settled = true;  // Nobody needs our copy any more.
  };

  // `survivors` include this member, and no observers.
  void OnView(uint64_t view, std::vector<MemberId> survivors);
  void OnReport(MemberId from, Report report);

  // The survivors that have not reported on this view.
  std::vector<MemberId> Missing() const;
  // Only once none is missing.
  Verdict Decide(MemberId lost) const;

 private:
  uint64_t view_ = 0;
  std::vector<MemberId> survivors_;
  std::map<MemberId, Report> reports_;  // The newest from each.
};

}  // namespace lrd::core

#endif  // LRD_FEDERATES_SDK_CORE_LOSS_AGREEMENT_H_
