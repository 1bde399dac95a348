// What encoding and decoding share as they walk through a value.

#ifndef LRD_MODEL_CODEC_WALK_H_
#define LRD_MODEL_CODEC_WALK_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "model/encoding.h"

namespace lrd::model {

// Every type starts on a multiple of its boundary, which is a multiple of its parts' boundaries. So
// the standard's padding within a record or an array equals padding by the offset in the whole.
inline size_t PaddingAt(size_t offset, size_t boundary) { return -offset & (boundary - 1); }

// Each step returns whether it has succeeded. The path to a fault is put together on the way out,
// so that success costs nothing for it.
class CodecWalk {
 public:
  absl::Status Fault(std::string_view name) const {
    return absl::InvalidArgumentError(absl::StrCat(name, path_, ": ", message_));
  }

 protected:
  template <typename... Words>
  bool Fail(const Words&... words) {
    message_ = absl::StrCat(words...);
    return false;
  }
  bool FailedIn(std::string_view field) {
    path_ = absl::StrCat(".", field, path_);
    return false;
  }
  bool FailedAt(size_t index) {
    path_ = absl::StrCat("[", index, "]", path_);
    return false;
  }

  bool Enter(const Encoding& type) {
    if (type.form == Encoding::Form::kUnsupported) return Fail(type.problem.message());
    return ++parts_ <= Encoding::kMaxParts || TooManyParts();
  }

  bool CheckCount(const Encoding& array, size_t count) {
    if (count < array.min_count || count > array.max_count) {
      return Fail(array.name, " has ",
                  array.min_count == array.max_count ? ""
                  : count < array.min_count          ? "at least "
                                                     : "at most ",
                  count < array.min_count ? array.min_count : array.max_count, " elements, not ",
                  count);
    }
    return array.IsString() || count <= Encoding::kMaxParts - parts_ || TooManyParts();
  }

 private:
  bool TooManyParts() { return Fail("a value may have at most ", Encoding::kMaxParts, " parts"); }

  size_t parts_ = 0;
  std::string path_;
  std::string message_;
};

}  // namespace lrd::model

#endif  // LRD_MODEL_CODEC_WALK_H_
