// How an object model's data types are laid out in bytes, by IEEE 1516.2 and the RPR FOM.

#ifndef LRD_MODEL_ENCODING_H_
#define LRD_MODEL_ENCODING_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "lrd/datum.h"
#include "model/object_model.h"

namespace lrd {

// One data type, with all names resolved. Public headers point to it, so it is not in lrd::model.
struct Encoding {
  // A value may have so many numbers, arrays and records, of which a text or bytes count as one.
  static constexpr size_t kMaxParts = 1 << 22;
  static constexpr size_t kMaxSize = 256 << 20;
  static constexpr int kMaxDepth = 64;

  enum class Form {
    kSigned,
    kUnsigned,
    kReal,
    kFixedArray,
    kCountedArray,
    kLengthlessArray,  // It takes all the bytes that are left.
    kTerminatedArray,
    kPadding,  // Zeros, up to a multiple of `size`.
    kRecord,
    kVariant,
    kExtendableVariant,  // IEEE 1516.2-2025 and RPR both put in the alternative's length.
    kExtendedVariant,
    kUnsupported,
  };
  // What an integer stands for.
  enum class Meaning { kNumber, kOctet, kAscii, kUtf16, kBoolean, kEnumerator };

  struct Part {
    std::string name;
    const Encoding* type = nullptr;    // Null for an alternative that holds nothing.
    std::optional<int64_t> chosen_by;  // The first discriminant that is listed for an alternative.
    // For a lengthless array of numbers: the earlier field from which its length follows.
    std::string counter;
    uint64_t (*count)(uint32_t counter) = nullptr;
  };

  bool IsInteger() const { return form == Form::kSigned || form == Form::kUnsigned; }
  // Whether it is an array that is read as a text, or as bytes.
  bool IsString() const {
    return element != nullptr && element->meaning >= Meaning::kOctet &&
           element->meaning <= Meaning::kUtf16;
  }
  // A variant's alternative for that discriminant. Null if there is none, or it holds nothing.
  const Part* Choose(int64_t number) const;

  std::string name;
  Form form = Form::kUnsupported;
  absl::Status problem;     // Why it is unsupported.
  size_t boundary = 1;      // Its offset is a multiple of this.
  int depth = 0;            // Of the types within it.
  bool open_ended = false;  // It may end in a lengthless array, so nothing can follow it.

  // A number.
  size_t size = 0;
  bool little_endian = false;
  Meaning meaning = Meaning::kNumber;
  std::vector<Enumerator> enumerators;  // As the model lists them.
  absl::flat_hash_map<std::string_view, const Enumerator*> by_name;
  absl::flat_hash_map<int64_t, const Enumerator*> by_number;

  // An array.
  const Encoding* element = nullptr;
  size_t min_count = 0;
  size_t max_count = 0;

  // A record's fields, or a variant's alternatives.
  std::vector<Part> parts;
  Part discriminant;
  absl::flat_hash_map<int64_t, size_t> choices;  // Which alternative each discriminant chooses.
  std::optional<size_t> other;                   // The one for HLAother.
  size_t alternative_boundary = 1;
};

}  // namespace lrd

namespace lrd::model {

// The encodings of all of a model's data types, and of the standard's. One that cannot be laid out
// is kUnsupported and says why, so that the rest of the model can still be used.
class Encodings {
 public:
  explicit Encodings(const ObjectModel& model);
  Encodings(const Encodings&) = delete;
  Encodings& operator=(const Encodings&) = delete;

  // Null if there is no such type.
  const Encoding* Find(std::string_view name) const;

 private:
  class Builder;

  std::deque<Encoding> all_;
  absl::flat_hash_map<std::string, const Encoding*> by_name_;
  size_t choices_ = 0;
};

}  // namespace lrd::model

#endif  // LRD_MODEL_ENCODING_H_
