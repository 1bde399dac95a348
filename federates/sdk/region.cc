#include "lrd/region.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "federates/sdk/core/fields.h"
#include "federates/sdk/core/shape.h"
#include "lrd/message.h"

namespace lrd {

void Region::Add(const Range* begin, const Range* end) {
  constexpr int kMaxDimensions = 64;
  if (end - begin > kMaxDimensions) {
    throw Error(Error::Code::kInvalidArgument,
                absl::StrCat("a region may have at most ", kMaxDimensions, " dimensions"));
  }
  size_t size = 1;
  for (const Range* range = begin; range != end; ++range) {
    const auto refuse = [&](const auto&... why) {
      throw Error(Error::Code::kInvalidArgument,
                  absl::StrCat("the dimension '", range->dimension.substr(0, core::kMaxNameSize),
                               "' of a region ", why...));
    };
    if (range->dimension.empty() || range->dimension.size() > core::kMaxNameSize)
      refuse("needs a name of 1 to 255 bytes");
    if (!(range->lower <= range->upper))
      refuse("cannot run from ", range->lower, " to ", range->upper);
    if (std::ranges::count(begin, range, range->dimension, &Range::dimension) != 0)
      refuse("is named twice");
    size += 2 + range->dimension.size() + 2 * sizeof(double);
  }
  encoded_.resize(size);
  net::ByteWriter out(encoded_.data());
  const bool point = std::all_of(begin, end, [](const Range& r) { return r.lower == r.upper; });
  out.Fixed(static_cast<uint8_t>((end - begin) | (point ? core::kIsPoint : 0)));
  for (const Range* range = begin; range != end; ++range) {
    out.String(range->dimension);
    out.Fixed(range->lower);
    if (!point) out.Fixed(range->upper);
  }
  encoded_.resize(out.size());
}

std::vector<Region::Box> Region::boxes() const {
  std::vector<Box> all;
  core::ReadRegion(
      encoded_, [&] { all.emplace_back(); },
      [&](const Range& range) { all.back().push_back(range); });
  return all;
}

std::optional<Region> Message::region() const {
  const std::optional<std::string_view> found = core::FindRegion(encoded);
  if (!found) return std::nullopt;
  Region region;
  region.encoded_ = *found;
  return region;
}

}  // namespace lrd
