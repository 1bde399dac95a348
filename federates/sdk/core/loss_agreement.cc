#include "federates/sdk/core/loss_agreement.h"

#include <algorithm>
#include <optional>

namespace lrd::core {

void LossAgreement::OnView(uint64_t view, std::vector<MemberId> survivors) {
  view_ = view;
  survivors_ = std::move(survivors);
  std::erase_if(reports_, [view](const auto& entry) { return entry.second.view < view; });
}

void LossAgreement::OnReport(MemberId from, Report report) { reports_[from] = std::move(report); }

std::vector<MemberId> LossAgreement::Missing() const {
  std::vector<MemberId> missing = survivors_;
  std::erase_if(missing, [&](MemberId id) {
    const auto report = reports_.find(id);
    return report != reports_.end() && report->second.view == view_;
  });
  return missing;
}

LossAgreement::Verdict LossAgreement::Decide(MemberId lost) const {
  Verdict verdict;
  std::optional<Tag> settled_tag;
  for (const MemberId survivor : survivors_) {
    const auto& holdings = reports_.at(survivor).holdings;
    const auto found = holdings.find(lost);
    if (found == holdings.end()) continue;
    const Holding& holding = found->second;
    for (const auto& [channel, position] : holding.held) {
      End& end = verdict.ends[channel];
      if (position > end.position) end = {position, survivor};
    }
    verdict.tag = std::max(verdict.tag, holding.tag);
    if (holding.settled) settled_tag = holding.tag;
    verdict.all_settled &= holding.settled;
  }
  verdict.tag = settled_tag.value_or(verdict.tag);
  return verdict;
}

}  // namespace lrd::core
