#ifndef LRD_MODEL_RANDOM_DATUM_H_
#define LRD_MODEL_RANDOM_DATUM_H_

#include <algorithm>
#include <random>

#include "lrd/datum.h"
#include "model/encoding.h"

namespace lrd::model {

// For tests: a value of the type, in the form in which it is decoded.
inline Datum RandomDatum(const Encoding& type, std::mt19937_64& random) {
  using Form = Encoding::Form;
  using Meaning = Encoding::Meaning;
  if (type.form == Form::kReal) return static_cast<double>(static_cast<int16_t>(random())) / 8;
  if (type.meaning == Meaning::kBoolean) return random() % 2 == 1;
  if (type.meaning == Meaning::kEnumerator)
    return type.enumerators[random() % type.enumerators.size()];
  if (type.meaning == Meaning::kUtf16 && random() % 2 == 0) return "\u20ac";
  if (type.meaning >= Meaning::kAscii)
    return std::string(1, static_cast<char>('a' + random() % 26));
  if (type.form == Form::kSigned) return static_cast<int64_t>(random()) >> (64 - 8 * type.size);
  if (type.form == Form::kUnsigned) return (random() >> (64 - 8 * type.size)) | 1;
  if (type.element != nullptr) {
    List list(std::min(type.min_count + random() % 4, type.max_count));
    for (Datum& element : list) element = RandomDatum(*type.element, random);
    if (!type.IsString()) return list;
    const bool octets = type.element->meaning == Meaning::kOctet;
    std::string text;
    for (const Datum& each : list)
      text += octets ? std::string(1, static_cast<char>(each.As<int>())) : each.As<std::string>();
    return octets ? Datum(Bytes(text)) : Datum(text);
  }
  Record record;
  const auto add = [&](const Encoding::Part& part) {
    if (part.type->form != Form::kPadding)
      record.emplace_back(part.name, RandomDatum(*part.type, random));
    if (part.count == nullptr) return;
    const uint32_t counter = random() % 4;
    std::ranges::find(record, part.counter, &Record::value_type::first)->second = counter;
    record.back().second = List(part.count(counter), RandomDatum(*part.type->element, random));
  };
  if (type.form == Form::kPadding) return {};
  if (type.form == Form::kRecord) {
    std::ranges::for_each(type.parts, add);
  } else {
    add(type.discriminant);
    if (const Encoding::Part* chosen = type.Choose(record[0].second.As<int64_t>())) add(*chosen);
  }
  return record;
}

}  // namespace lrd::model

#endif  // LRD_MODEL_RANDOM_DATUM_H_
