#include "model/tag.h"

#include <algorithm>

#include "absl/numeric/int128.h"
#include "absl/strings/str_cat.h"
#include "model/text.h"

namespace lrd::model {
namespace {

int64_t Saturate(absl::int128 value) {
  return static_cast<int64_t>(std::min<absl::int128>(value, kForever.count()));
}

}  // namespace

std::string Tag::ToString() const {
  if (*this == BeforeStart()) return "the start";
  if (microstep == 0) return FormatTime(time);
  if (microstep == kLastMicrostep) return absl::StrCat("the end of ", FormatTime(time));
  return absl::StrCat(FormatTime(time), "+", microstep);
}

Duration StepGrid::TimeOf(int64_t step) const {
  return Duration(Saturate(absl::int128(step) * length.count() / parts));
}

int64_t StepGrid::FirstAtOrAfter(Duration time) const {
  return Saturate((absl::int128(time.count()) * parts + length.count() - 1) / length.count());
}

}  // namespace lrd::model
