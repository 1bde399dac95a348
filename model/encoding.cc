#include "model/encoding.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "model/standard_types.h"
#include "net/status.h"

namespace lrd {

const Encoding::Part* Encoding::Choose(int64_t number) const {
  const auto choice = choices.find(number);
  const std::optional<size_t> index = choice == choices.end() ? other : choice->second;
  return index && parts[*index].type != nullptr ? &parts[*index] : nullptr;
}

namespace model {
namespace {

using Form = Encoding::Form;
using Meaning = Encoding::Meaning;

template <typename... Words>
absl::Status Because(const Words&... words) {
  return absl::InvalidArgumentError(absl::StrCat(words...));
}

// The ends of "[a..b]". Anything else is both ends.
std::pair<std::string_view, std::string_view> Ends(std::string_view text) {
  if (!absl::ConsumePrefix(&text, "[") || !absl::ConsumeSuffix(&text, "]")) return {text, text};
  return absl::StrSplit(text, absl::MaxSplits("..", 1));
}

// A module says only in prose what kind of number a basic type is.
Form KindOfNumber(std::string_view prose) {
  if (absl::StrContainsIgnoreCase(prose, "unsigned")) return Form::kUnsigned;
  for (const char* word : {"float", "precision", "754"}) {
    if (absl::StrContainsIgnoreCase(prose, word)) return Form::kReal;
  }
  for (const char* word : {"signed", "complement", "[-"}) {
    if (absl::StrContainsIgnoreCase(prose, word)) return Form::kSigned;
  }
  return Form::kUnsigned;
}

// The RPR FOM gives the lengths of these arrays only in prose.
struct CountedField {
  std::string_view record;
  std::string_view field;
  std::string_view counter;
  uint64_t (*count)(uint32_t);
};
constexpr CountedField kCountedFields[] = {
    {"SilentEntityStruct", "EntityAppearance", "NumberOfAppearanceRecords",
     [](uint32_t n) -> uint64_t { return n; }},
    {"SphericalHarmonicAntennaStruct", "Coefficients", "Order",
     [](uint32_t n) { return (n + uint64_t{1}) * std::min(n + uint64_t{1}, uint64_t{1} << 31); }},
};

}  // namespace

// Lays out one type, once all that it uses has been.
class Encodings::Builder {
 public:
  Builder(Encodings* all, const std::string& name, const DataType& type)
      : all_(*all), type_(type), out_(all->all_.emplace_back()) {
    out_.name = name;
  }

  const Encoding* Build() {
    for (const std::string_view name : type_.Uses()) {
      const Encoding* used = all_.Find(name);
      if (used == nullptr) return Unsupported(Because("it is recursive, or has a part that is"));
      if (used->form == Form::kUnsupported) {
        out_.problem = used->problem;
        return &out_;
      }
      out_.depth = std::max(out_.depth, used->depth + 1);
      out_.boundary = std::max(out_.boundary, used->boundary);
    }
    const Encoding* base = all_.Find(type_.base);
    if (base == nullptr && type_.kind != "basic" && type_.kind != "record") {
      return Unsupported(Because("it lacks a representation or data type"));
    }
    const bool is_character = out_.name == "HLAASCIIchar" || out_.name == "HLAunicodeChar";
    if ((type_.kind == "simple" || type_.kind == "reference") && !is_character) return base;
    const absl::Status status = type_.kind == "basic"        ? Basic()
                                : is_character               ? Character(*base)
                                : type_.kind == "enumerated" ? Enumerated(*base)
                                : type_.kind == "array"      ? Array(*base)
                                : type_.kind == "record"     ? FixedRecord()
                                                             : Variant(*base);
    if (!status.ok()) return Unsupported(status);
    if (out_.depth > Encoding::kMaxDepth) return Unsupported(TooDeep());
    return &out_;
  }

 private:
  static absl::Status TooDeep() {
    return Because("types may be nested at most ", Encoding::kMaxDepth, " deep");
  }

  const Encoding* Unsupported(const absl::Status& why) {
    out_.form = Form::kUnsupported;
    out_.problem = Because("the data type ", out_.name, " at ", type_.place,
                           " cannot be encoded: ", why.message());
    return &out_;
  }

  absl::StatusOr<Form> FormOf(std::initializer_list<std::pair<const char*, Form>> forms) const {
    for (const auto& [name, form] : forms) {
      if (absl::EqualsIgnoreCase(type_.encoding, name)) return form;
    }
    return Because("the encoding '", type_.encoding, "' is unknown");
  }

  absl::Status Basic() {
    uint32_t bits = 0;
    if (!absl::SimpleAtoi(type_.bits, &bits) || bits == 0 || bits > 1 << 16)
      return Because("its size is not from 1 to 65536 bits");
    out_.size = (bits + 7) / 8;
    out_.boundary = std::bit_ceil(out_.size);
    out_.little_endian = type_.endian == "little";
    out_.form = KindOfNumber(absl::StrCat(out_.name, " ", type_.encoding));
    if (out_.name == "HLAoctet") out_.meaning = Meaning::kOctet;
    if (out_.form == Form::kReal ? bits != 32 && bits != 64 : bits > 64) {
      // No number of ours can hold it, so it is given as bytes.
      out_.form = Form::kFixedArray;
      out_.element = all_.Find("HLAoctet");
      out_.min_count = out_.max_count = out_.size;
    }
    return absl::OkStatus();
  }

  absl::Status Integer(const Encoding& base, Meaning meaning) {
    if (!base.IsInteger()) return Because("its representation is not an integer");
    out_.form = base.form;
    out_.size = base.size;
    out_.little_endian = base.little_endian;
    out_.meaning = meaning;
    return absl::OkStatus();
  }

  absl::Status Character(const Encoding& base) {
    if (base.size > 2) return Because("a character has one or two octets");
    return Integer(base, base.size == 1 ? Meaning::kAscii : Meaning::kUtf16);
  }

  absl::Status Enumerated(const Encoding& base) {
    LRD_RETURN_IF_ERROR(Integer(base, Meaning::kEnumerator));
    out_.enumerators.reserve(type_.parts.size());
    for (const DataType::Part& part : type_.parts) {
      for (const std::string_view text : absl::StrSplit(part.values, ',')) {
        int64_t number = 0;
        if (!(absl::StartsWithIgnoreCase(text, "0x") ? absl::SimpleHexAtoi(text, &number)
                                                     : absl::SimpleAtoi(text, &number))) {
          return Because("the value '", text, "' of ", part.name, " is not a whole number");
        }
        out_.enumerators.push_back({number, part.name});
      }
    }
    out_.by_name.reserve(out_.enumerators.size());
    out_.by_number.reserve(out_.enumerators.size());
    for (const Enumerator& each : out_.enumerators) {
      out_.by_name.emplace(each.name, &each);
      out_.by_number.emplace(each.number, &each);
    }
    const auto is = [&](int64_t number, std::string_view word) {
      const auto found = out_.by_number.find(number);
      return found != out_.by_number.end() &&
             absl::EqualsIgnoreCase(absl::StripPrefix(found->second->name, "HLA"), word);
    };
    if (out_.enumerators.size() == 2 && is(0, "false") && is(1, "true"))
      out_.meaning = Meaning::kBoolean;
    return absl::OkStatus();
  }

  absl::Status Array(const Encoding& element) {
    LRD_ASSIGN_OR_RETURN(out_.form, FormOf({{"HLAfixedArray", Form::kFixedArray},
                                            {"HLAvariableArray", Form::kCountedArray},
                                            {"RPRlengthlessArray", Form::kLengthlessArray},
                                            {"RPRnullTerminatedArray", Form::kTerminatedArray},
                                            {"RPRpaddingTo32Array", Form::kPadding},
                                            {"RPRpaddingTo64Array", Form::kPadding}}));
    if (out_.form == Form::kPadding) {
      out_.size = absl::StrContains(type_.encoding, "32") ? 4 : 8;
      return absl::OkStatus();
    }
    if (out_.form == Form::kCountedArray) out_.boundary = std::max<size_t>(out_.boundary, 4);
    out_.element = &element;
    // Several dimensions make an array of arrays, the last of them innermost.
    const std::vector<std::string_view> dimensions = absl::StrSplit(type_.cardinality, ',');
    if (dimensions.size() > Encoding::kMaxDepth) return TooDeep();
    for (size_t axis = dimensions.size() - 1; axis > 0; --axis) {
      LRD_RETURN_IF_ERROR(Dimension(dimensions[axis]));
      out_.element = &all_.all_.emplace_back(out_);
      ++out_.depth;
    }
    return Dimension(dimensions[0]);
  }

  absl::Status Dimension(std::string_view text) {
    const auto [least, most] = Ends(text);
    out_.min_count = 0;
    out_.max_count = std::numeric_limits<int32_t>::max();
    const auto read = [](std::string_view end, size_t* count) {
      return absl::EqualsIgnoreCase(end, "Dynamic") || absl::SimpleAtoi(end, count);
    };
    if (!read(least, &out_.min_count) || !read(most, &out_.max_count) ||
        out_.min_count > out_.max_count ||
        (out_.form == Form::kFixedArray && out_.min_count != out_.max_count)) {
      return Because("the cardinality '", text, "' does not suit ", type_.encoding);
    }
    if (out_.form == Form::kTerminatedArray && !out_.element->IsInteger())
      return Because("its elements cannot be null");
    if (out_.element->open_ended && out_.max_count > 1)
      return Because("nothing says where an element ends");
    out_.open_ended = out_.form == Form::kLengthlessArray || out_.element->open_ended;
    return absl::OkStatus();
  }

  absl::Status FixedRecord() {
    LRD_ASSIGN_OR_RETURN(out_.form,
                         FormOf({{"HLAfixedRecord", Form::kRecord}, {"", Form::kRecord}}));
    absl::flat_hash_set<std::string_view> names;
    for (const DataType::Part& field : type_.parts) {
      if (field.data_type.empty()) continue;
      if (!names.insert(field.name).second)
        return Because("two fields are named '", field.name, "'");
      const Encoding* type = all_.Find(field.data_type);
      if (out_.open_ended && type->form != Form::kPadding)
        return Because("nothing says where the field before ", field.name, " ends");
      Encoding::Part part{field.name, type};
      if (type->form == Form::kLengthlessArray && type->element->depth == 0 &&
          type->element->element == nullptr)
        FindCounter(part);
      out_.open_ended |= type->open_ended && part.count == nullptr;
      out_.parts.push_back(std::move(part));
    }
    return absl::OkStatus();
  }

  void FindCounter(Encoding::Part& array) const {
    for (const CountedField& known : kCountedFields) {
      if (known.record != out_.name || known.field != array.name) continue;
      const auto counter = std::ranges::find(out_.parts, known.counter, &Encoding::Part::name);
      if (counter == out_.parts.end() || counter->type->form != Form::kUnsigned ||
          counter->type->size > 4 || counter->type->meaning != Meaning::kNumber)
        continue;
      array.counter = known.counter;
      array.count = known.count;
    }
  }

  absl::Status Variant(const Encoding& discriminant) {
    LRD_ASSIGN_OR_RETURN(out_.form,
                         FormOf({{"HLAvariantRecord", Form::kVariant},
                                 {"", Form::kVariant},
                                 {"HLAextendableVariantRecord", Form::kExtendableVariant},
                                 {"RPRextendedVariantRecord", Form::kExtendedVariant}}));
    if (discriminant.meaning < Meaning::kBoolean)
      return Because("its discriminant is not enumerated");
    out_.discriminant = {type_.discriminant, &discriminant};
    for (const DataType::Part& alternative : type_.parts) {
      const Encoding* type = all_.Find(alternative.data_type);
      out_.parts.push_back({alternative.name, type});
      LRD_RETURN_IF_ERROR(AddChoices(alternative.values));
      if (type == nullptr) continue;
      if (alternative.name == type_.discriminant)
        return Because("an alternative has the name of its discriminant");
      if (out_.form != Form::kVariant) continue;
      out_.alternative_boundary = std::max(out_.alternative_boundary, type->boundary);
      out_.open_ended |= type->open_ended;
    }
    if (out_.form == Form::kExtendableVariant) {
      if (out_.boundary > 8) return Because("an alternative has a boundary above 8");
      out_.boundary = out_.alternative_boundary = 8;
    }
    return absl::OkStatus();
  }

  // For the newest alternative. A range goes by the order in which the enumerators are listed.
  absl::Status AddChoices(std::string_view enumerators) {
    const size_t index = out_.parts.size() - 1;
    const auto& by_name = out_.discriminant.type->by_name;
    for (const std::string_view entry : absl::StrSplit(enumerators, ',')) {
      if (entry == "HLAother") {
        out_.other = index;
        continue;
      }
      const auto first = by_name.find(Ends(entry).first);
      const auto last = by_name.find(Ends(entry).second);
      if (first == by_name.end() || last == by_name.end() || first->second > last->second) {
        return Because("'", entry, "' is not among the enumerators of ", type_.base);
      }
      if (!out_.parts[index].chosen_by) out_.parts[index].chosen_by = first->second->number;
      const Enumerator* end =
          out_.discriminant.type->enumerators.data() + out_.discriminant.type->enumerators.size();
      for (const Enumerator* each = first->second;
           each != end && (each <= last->second || each->name == last->first); ++each) {
        if (++all_.choices_ > Encoding::kMaxParts)
          return Because("a model's variants may have ", Encoding::kMaxParts, " choices in all");
        if (out_.choices.emplace(each->number, index).first->second != index)
          return Because(each->name, " chooses two alternatives");
      }
    }
    return absl::OkStatus();
  }

  Encodings& all_;
  const DataType& type_;
  Encoding& out_;
};

Encodings::Encodings(const ObjectModel& model) {
  const std::map<std::string, DataType> standard = StandardTypes();
  // Basic types that are too wide for a number are made of this one.
  by_name_["HLAoctet"] = Builder(this, "HLAoctet", standard.at("HLAoctet")).Build();

  struct Waiting {
    const DataType* type = nullptr;
    size_t lacks = 0;
    std::vector<std::string_view> users;
  };
  std::map<std::string_view, Waiting> types;
  for (const auto& [name, type] : model.data_types) types[name].type = &type;
  for (const auto& [name, type] : standard) {
    if (type.kind == "basic" || !types.contains(name)) types[name].type = &type;
  }

  // Parts before wholes, with no recursion, since a file can make a chain of any length.
  std::vector<std::string_view> ready;
  for (auto& [name, waiting] : types) {
    for (const std::string_view used : waiting.type->Uses()) {
      ++waiting.lacks;
      if (const auto part = types.find(used); part != types.end())
        part->second.users.push_back(name);
    }
    if (waiting.lacks == 0) ready.push_back(name);
  }
  const auto build = [&](std::string_view name) {
    const Encoding* built = Builder(this, std::string(name), *types[name].type).Build();
    by_name_[name] = built;
  };
  for (size_t next = 0; next < ready.size(); ++next) {
    build(ready[next]);
    for (const std::string_view user : types[ready[next]].users) {
      if (--types[user].lacks == 0) ready.push_back(user);
    }
  }
  for (const auto& [name, waiting] : types) {
    if (waiting.lacks > 0) build(name);
  }
}

const Encoding* Encodings::Find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

}  // namespace model
}  // namespace lrd
