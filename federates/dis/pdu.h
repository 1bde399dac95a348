#ifndef LRD_FEDERATES_DIS_PDU_H_
#define LRD_FEDERATES_DIS_PDU_H_

// The PDUs of IEEE 1278.1 that the bridge knows, and their bytes. Versions 6 and 7 lay them out
// alike.

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "federates/dis/dead_reckoning.h"
#include "net/time.h"

namespace lrd::dis {

inline constexpr uint16_t kAll = 0xffff;         // As any part of an address.
inline constexpr uint16_t kLastNumber = 0xfffd;  // Of an entity: the higher ones are reserved.
inline constexpr size_t kMaxParts = 255;

// Of an entity or an event. All zeros is none, and number zero is the application itself.
struct Id {
  std::string ToString() const;  // "1:20:300".
  static std::optional<Id> Parse(std::string_view text);

  uint16_t site = 0;
  uint16_t application = 0;
  uint16_t number = 0;

  friend auto operator<=>(const Id&, const Id&) = default;
};

struct EntityType {
  // From "1.2.225.1.3", with ':' or '.' between up to seven numbers. The rest are zero.
  static absl::StatusOr<EntityType> Parse(std::string_view text);

  uint8_t kind = 0;
  uint8_t domain = 0;
  uint16_t country = 0;
  uint8_t category = 0;
  uint8_t subcategory = 0;
  uint8_t specific = 0;
  uint8_t extra = 0;

  friend bool operator==(const EntityType&, const EntityType&) = default;
};

// An articulated part, such as a turret, or an attached one, such as a missile on a rail.
struct Part {
  bool attached = false;
  uint8_t change = 0;
  uint16_t parent = 0;
  uint32_t type = 0;  // Its class plus its metric, which is the low five bits; or its station.
  double value = 0;   // Of an articulated part.
  EntityType store;   // Of an attached one.

  friend bool operator==(const Part&, const Part&) = default;
};

struct Marking {
  // The first 11 characters.
  static Marking Ascii(std::string_view text);

  uint8_t character_set = 1;
  std::array<uint8_t, 11> characters{};

  friend bool operator==(const Marking&, const Marking&) = default;
};

struct EntityState {
  static constexpr uint8_t kType = 1;

  Id id;
  uint8_t force = 0;
  EntityType type;
  EntityType alternate_type;
  Motion motion;
  uint32_t appearance = 0;  // Without the two bits that are `motion.frozen` and `deactivated`.
  bool deactivated = false;
  Marking marking;
  uint32_t capabilities = 0;
  std::vector<Part> parts;  // Version 7's other kinds of record are passed over.

  friend bool operator==(const EntityState&, const EntityState&) = default;
};

// What a Fire and its Detonation both tell.
struct Shot {
  Id shooter;
  Id target;
  Id munition;
  Id event;
  Vector location;
  Vector velocity;
  EntityType munition_type;
  uint16_t warhead = 0;
  uint16_t fuse = 0;
  uint16_t quantity = 0;
  uint16_t rate = 0;

  friend bool operator==(const Shot&, const Shot&) = default;
};

struct Fire {
  static constexpr uint8_t kType = 2;

  Shot shot;
  uint32_t mission = 0;
  double range = 0;

  friend bool operator==(const Fire&, const Fire&) = default;
};

struct Detonation {
  static constexpr uint8_t kType = 3;

  Shot shot;
  Vector location_on_target;
  uint8_t result = 0;
  std::vector<Part> parts;

  friend bool operator==(const Detonation&, const Detonation&) = default;
};

struct ClockTime {
  static ClockTime From(Duration since_1970);
  double ToSeconds() const;

  int32_t hours = 0;
  // As in a PDU's header: the upper 31 bits divide the hour, and the lowest says that it is UTC.
  uint32_t timestamp = 0;

  friend bool operator==(const ClockTime&, const ClockTime&) = default;
};

// What a Start/Resume and a Stop/Freeze both tell.
struct Request {
  Id origin;
  Id receiver;
  ClockTime real_time;
  uint32_t number = 0;

  friend bool operator==(const Request&, const Request&) = default;
};

struct StartResume {
  static constexpr uint8_t kType = 13;

  Request request;
  ClockTime simulation_time;

  friend bool operator==(const StartResume&, const StartResume&) = default;
};

struct StopFreeze {
  static constexpr uint8_t kType = 14;
  static constexpr uint8_t kRecess = 1;
  // What goes on meanwhile, as bits of `behaviour`.
  static constexpr uint8_t kRunClock = 1;
  static constexpr uint8_t kTransmit = 2;
  static constexpr uint8_t kReceive = 4;

  Request request;
  uint8_t reason = 0;
  uint8_t behaviour = 0;

  friend bool operator==(const StopFreeze&, const StopFreeze&) = default;
};

// Says that a request will be complied with. It is only written.
struct Acknowledge {
  static constexpr uint8_t kType = 15;

  Request request;  // With no time.
  bool of_stop = false;

  friend bool operator==(const Acknowledge&, const Acknowledge&) = default;
};

using Body = std::variant<EntityState, Fire, Detonation, StartResume, StopFreeze, Acknowledge>;

// The PDU's request, or null if it has none. `body` may be const.
template <typename SomeBody>
auto* RequestIn(SomeBody& body) {
  using Pointer = decltype(&std::get<StopFreeze>(body).request);
  return std::visit(
      [](auto& pdu) -> Pointer {
        if constexpr (requires { pdu.request; }) return &pdu.request;
        return nullptr;
      },
      body);
}

struct Header {
  uint8_t version = 7;
  uint8_t exercise = 1;
  uint32_t timestamp = 0;
};

struct Pdu {
  Header header;
  Body body;
};

// Takes the next PDU off the front of a datagram. The error is kUnimplemented for another type or
// version, and kInvalidArgument if it is malformed. Either way it moves on: to the end, if the
// PDU's length cannot be believed.
absl::StatusOr<Pdu> TakePdu(std::string_view& datagram);

std::string Serialize(Pdu pdu);

// One datagram for each PDU, or as many PDUs in each as fit within `bundle_size` bytes.
std::vector<std::string> ToDatagrams(const Header& header, std::vector<Body> bodies,
                                     size_t bundle_size);

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_PDU_H_
