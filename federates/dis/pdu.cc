#include "federates/dis/pdu.h"

#include <algorithm>
#include <bit>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "net/bytes.h"

namespace lrd::dis {
namespace {

constexpr size_t kHeaderSize = 12;
constexpr size_t kLengthOffset = 8;
constexpr size_t kAlignment = 8;  // Of the PDUs in a bundle of version 7.
constexpr uint32_t kFrozenBit = 1 << 21;
constexpr uint32_t kDeactivatedBit = 1 << 23;
constexpr double kTicksPerSecond = 0x1p31 / 3600;
// Far past the planets. It keeps what is computed from a number finite.
constexpr double kLargest = 1e15;

template <typename T>
T SwapBytes(T value) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

// Each layout is written once, as a Walk() that either of these two can follow.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : in_(bytes) {}

  template <typename... T>
  void operator()(T&... values) {
    ((values = SwapBytes(in_.Fixed<T>())), ...);
  }
  template <typename Wire>
  void Real(double& value) {
    value = SwapBytes(in_.Fixed<Wire>());
    sane_ &= std::abs(value) <= kLargest;
  }
  void Pad(size_t size) { in_.Bytes(size); }

  bool whole() const { return in_.ok(); }
  bool sane() const { return sane_; }

 private:
  net::ByteReader in_;
  bool sane_ = true;
};

class Writer {
 public:
  template <typename... T>
  void operator()(const T&... values) {
    (bytes_.append(SwapBytes(std::bit_cast<std::array<char, sizeof(T)>>(values)).data(), sizeof(T)),
     ...);
  }
  template <typename Wire>
  void Real(double value) {
    (*this)(static_cast<Wire>(std::isnan(value) ? 0 : std::clamp(value, -kLargest, kLargest)));
  }
  void Pad(size_t size) { bytes_.append(size, 0); }

  std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
};

template <typename Wire>
void Reals(auto& io, auto&... values) {
  (io.template Real<Wire>(values), ...);
}

template <typename Wire>
void Vectors(auto& io, auto&... vectors) {
  (Reals<Wire>(io, vectors.x, vectors.y, vectors.z), ...);
}

void Ids(auto& io, auto&... ids) { (io(ids.site, ids.application, ids.number), ...); }

void Walk(auto& io, EntityType& t) {
  io(t.kind, t.domain, t.country, t.category, t.subcategory, t.specific, t.extra);
}

uint8_t CountOf(const std::vector<Part>& parts) { return std::min(parts.size(), kMaxParts); }

void Walk(auto& io, std::vector<Part>& parts, uint8_t count) {
  parts.resize(count);
  size_t kept = 0;
  for (Part part : parts) {
    uint8_t designator = part.attached;
    io(designator, part.change, part.parent, part.type);
    part.attached = designator != 0;
    if (part.attached) {
      Walk(io, part.store);
    } else {
      Reals<float>(io, part.value);
      io.Pad(4);
    }
    if (designator <= 1) parts[kept++] = part;
  }
  parts.resize(kept);
}

void Walk(auto& io, EntityState& entity) {
  Motion& motion = entity.motion;
  uint8_t count = CountOf(entity.parts);
  uint32_t appearance = entity.appearance | (motion.frozen ? kFrozenBit : 0) |
                        (entity.deactivated ? kDeactivatedBit : 0);
  Ids(io, entity.id);
  io(entity.force, count);
  Walk(io, entity.type);
  Walk(io, entity.alternate_type);
  Vectors<float>(io, motion.velocity);
  Vectors<double>(io, motion.location);
  Vectors<float>(io, motion.orientation);
  io(appearance, motion.algorithm);
  io.Pad(15);
  Vectors<float>(io, motion.acceleration, motion.angular_velocity);
  io(entity.marking.character_set);
  for (uint8_t& character : entity.marking.characters) io(character);
  io(entity.capabilities);
  Walk(io, entity.parts, count);
  motion.frozen = (appearance & kFrozenBit) != 0;
  entity.deactivated = (appearance & kDeactivatedBit) != 0;
  entity.appearance = appearance & ~(kFrozenBit | kDeactivatedBit);
}

void WalkDescriptor(auto& io, Shot& shot) {
  Walk(io, shot.munition_type);
  io(shot.warhead, shot.fuse, shot.quantity, shot.rate);
}

void Walk(auto& io, Fire& fire) {
  Shot& shot = fire.shot;
  Ids(io, shot.shooter, shot.target, shot.munition, shot.event);
  io(fire.mission);
  Vectors<double>(io, shot.location);
  WalkDescriptor(io, shot);
  Vectors<float>(io, shot.velocity);
  Reals<float>(io, fire.range);
}

void Walk(auto& io, Detonation& detonation) {
  Shot& shot = detonation.shot;
  uint8_t count = CountOf(detonation.parts);
  Ids(io, shot.shooter, shot.target, shot.munition, shot.event);
  Vectors<float>(io, shot.velocity);
  Vectors<double>(io, shot.location);
  WalkDescriptor(io, shot);
  Vectors<float>(io, detonation.location_on_target);
  io(detonation.result, count);
  io.Pad(2);
  Walk(io, detonation.parts, count);
}

void Walk(auto& io, StartResume& start) {
  Request& request = start.request;
  Ids(io, request.origin, request.receiver);
  io(request.real_time.hours, request.real_time.timestamp, start.simulation_time.hours,
     start.simulation_time.timestamp, request.number);
}

void Walk(auto& io, StopFreeze& stop) {
  Request& request = stop.request;
  Ids(io, request.origin, request.receiver);
  io(request.real_time.hours, request.real_time.timestamp, stop.reason, stop.behaviour);
  io.Pad(2);
  io(request.number);
}

void Walk(Writer& out, const Acknowledge& answer) {
  constexpr uint16_t kAbleToComply = 1;
  Ids(out, answer.request.origin, answer.request.receiver);
  out(static_cast<uint16_t>(answer.of_stop ? 4 : 3), kAbleToComply, answer.request.number);
}

uint8_t FamilyOf(uint8_t type) {
  if (type == EntityState::kType) return 1;
  return type <= Detonation::kType ? 2 : 5;
}

template <typename T>
absl::StatusOr<Pdu> Read(Reader& in, const Header& header, uint8_t status, size_t length) {
  T body;
  Walk(in, body);
  if (!in.whole() || !in.sane()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "a PDU of type %d and %d bytes %s", T::kType, length,
        in.whole() ? "has a number that is huge or not finite" : "is too short for its fields"));
  }
  if constexpr (requires { body.shot; }) {
    // For an expendable or a plain explosion, version 7 has other things in these bytes.
    const int indicator = status >> 4 & (T::kType == Fire::kType ? 1 : 3);
    if (header.version == 7 && indicator != 0) {
      body.shot.warhead = body.shot.fuse = body.shot.rate = 0;
      body.shot.quantity = 1;
    }
  }
  return Pdu{header, std::move(body)};
}

// The numbers of `text`, if there are no more of them than `limits`, and each is within its own.
std::vector<uint16_t> SplitNumbers(std::string_view text, const std::vector<uint32_t>& limits) {
  std::vector<uint16_t> numbers;
  for (const std::string_view word : absl::StrSplit(text, absl::ByAnyChar(".:"))) {
    uint32_t number = 0;
    if (numbers.size() == limits.size() || !absl::SimpleAtoi(word, &number) ||
        number > limits[numbers.size()])
      return {};
    numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

std::string Id::ToString() const { return absl::StrCat(site, ":", application, ":", number); }

std::optional<Id> Id::Parse(std::string_view text) {
  const std::vector<uint16_t> numbers = SplitNumbers(text, {kAll, kAll, kAll});
  if (numbers.size() != 3) return std::nullopt;
  return Id{numbers[0], numbers[1], numbers[2]};
}

absl::StatusOr<EntityType> EntityType::Parse(std::string_view text) {
  std::vector<uint16_t> numbers = SplitNumbers(text, {255, 255, 65535, 255, 255, 255, 255});
  if (numbers.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", text,
                     "' is not an entity type. Write up to seven numbers, as in 1.2.225.1.3; "
                     "the third may be up to 65535, and the others up to 255"));
  }
  numbers.resize(7);
  const auto octet = [&](int index) { return static_cast<uint8_t>(numbers[index]); };
  return EntityType{octet(0), octet(1), numbers[2], octet(3), octet(4), octet(5), octet(6)};
}

Marking Marking::Ascii(std::string_view text) {
  Marking marking;
  std::ranges::transform(text.substr(0, marking.characters.size()), marking.characters.begin(),
                         [](char c) { return absl::ascii_isprint(c) ? c : '?'; });
  return marking;
}

ClockTime ClockTime::From(Duration since_1970) {
  const auto hours = std::chrono::floor<std::chrono::hours>(since_1970);
  return {static_cast<int32_t>(hours.count()),
          static_cast<uint32_t>(Seconds(since_1970 - hours) * kTicksPerSecond) << 1};
}

double ClockTime::ToSeconds() const { return hours * 3600.0 + (timestamp >> 1) / kTicksPerSecond; }

absl::StatusOr<Pdu> TakePdu(std::string_view& datagram) {
  Header header;
  uint8_t type = 0;
  uint8_t family = 0;
  uint16_t length = 0;
  uint8_t status = 0;
  Reader front(datagram);
  front(header.version, header.exercise, type, family, header.timestamp, length, status);
  // Open-DIS for JavaScript leaves the length at zero, unless its user fills it in.
  if (length == 0) length = std::min<size_t>(datagram.size(), UINT16_MAX);
  if (length < kHeaderSize || length > datagram.size()) {
    const size_t size = std::exchange(datagram, {}).size();
    return absl::InvalidArgumentError(
        size < kHeaderSize
            ? absl::StrCat(size, " bytes are too few for a PDU")
            : absl::StrCat("a PDU claims ", length, " bytes, of the ", size, " that are there"));
  }
  Reader in(datagram.substr(kHeaderSize, length - kHeaderSize));
  datagram.remove_prefix(length);
  // No version is zero, so padding cannot be mistaken for the next PDU.
  datagram.remove_prefix(std::min(datagram.find_first_not_of('\0'), datagram.size()));
  if (header.version != 6 && header.version != 7)
    return absl::UnimplementedError(absl::StrCat("protocol version ", header.version));
  switch (type) {
    case EntityState::kType:
      return Read<EntityState>(in, header, status, length);
    case Fire::kType:
      return Read<Fire>(in, header, status, length);
    case Detonation::kType:
      return Read<Detonation>(in, header, status, length);
    case StartResume::kType:
      return Read<StartResume>(in, header, status, length);
    case StopFreeze::kType:
      return Read<StopFreeze>(in, header, status, length);
    default:
      return absl::UnimplementedError(absl::StrCat("PDU type ", type));
  }
}

std::string Serialize(Pdu pdu) {
  Writer out;
  std::visit(
      [&]<typename T>(T& body) {
        out(pdu.header.version, pdu.header.exercise, T::kType, FamilyOf(T::kType),
            pdu.header.timestamp);
        out.Pad(kHeaderSize - kLengthOffset);
        Walk(out, body);
      },
      pdu.body);
  std::string& bytes = out.bytes();
  net::ByteWriter(&bytes[kLengthOffset]).Fixed(SwapBytes<uint16_t>(bytes.size()));
  return std::move(bytes);
}

std::vector<std::string> ToDatagrams(const Header& header, std::vector<Body> bodies,
                                     size_t bundle_size) {
  std::vector<std::string> datagrams;
  for (Body& body : bodies) {
    const std::string bytes = Serialize({header, std::move(body)});
    // Versions differ on the padding between PDUs, so one that would need any ends its bundle.
    if (datagrams.empty() || datagrams.back().size() % kAlignment != 0 ||
        datagrams.back().size() + bytes.size() > bundle_size) {
      datagrams.emplace_back();
    }
    datagrams.back() += bytes;
  }
  return datagrams;
}

}  // namespace lrd::dis
