#ifndef LRD_FEDERATES_DIS_SETTINGS_H_
#define LRD_FEDERATES_DIS_SETTINGS_H_

// What a bridge is told, and the file that tells it. docs/dis.md explains each setting.

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "federates/dis/pdu.h"
#include "net/time.h"

namespace lrd::dis {

// A class of objects that are on flat ground, and know nothing of DIS.
struct FlatClass {
  std::string name;
  EntityType type;
  uint8_t force = 0;
  // The attributes that give the position. `up` may be empty.
  std::string east = "x";
  std::string north = "y";
  std::string up;
  double unit = 1;      // Theirs, in metres.
  double altitude = 0;  // In metres, on top of `up`.
};

// Seen from the federation.
enum class Direction { kBoth, kIn, kOut };
inline std::vector<std::string> DirectionNames() { return {"both", "in", "out"}; }

struct Settings {
  static constexpr uint16_t kLastAddress = kAll - 1;  // Of a site or an application.

  bool takes_in() const { return direction != Direction::kOut; }
  bool sends_out() const { return direction != Direction::kIn; }
  Id OwnId(uint16_t number = 0) const { return {site, application, number}; }
  bool IsOwn(const Id& id) const { return id == OwnId(id.number); }

  std::string interface;  // Empty for loopback.
  std::string address;    // HOST[:PORT], or empty for the interface's broadcast address.
  uint16_t port = 3000;
  uint8_t version = 7;
  uint8_t exercise = 1;
  uint16_t site = 1;
  uint16_t application = 7420;  // Not 1, which too many others have by default.
  Direction direction = Direction::kBoth;
  bool bundle = false;
  bool obey_freeze = false;
  bool announce_freeze = false;

  Duration heartbeat = std::chrono::seconds(5);
  Duration timeout = std::chrono::seconds(12);
  double position_threshold = 1;
  double orientation_threshold = 3 * kDegree;
  Duration extrapolate_every{0};  // Zero for never.

  size_t max_entities = 10'000;
  size_t max_pdus_per_second = 20'000;

  Geodetic origin;
  std::vector<FlatClass> classes;
};

absl::StatusOr<Settings> ReadSettings(const std::string& path);

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_SETTINGS_H_
