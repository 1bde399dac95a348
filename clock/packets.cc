#include "clock/packets.h"

#include <cmath>
#include <functional>

#include "net/bytes.h"

namespace lrd::clock {
namespace {

void Fields(auto& codec, BeaconPacket& p) {
  codec(p.term, p.round, p.index, p.time, p.delay, p.last_mean);
}
void Fields(auto& codec, RequestPacket& p) { codec(p.round, p.index, p.wild, p.slow_path, p.time); }
void Fields(auto& codec, HandoverPacket& p) { codec(p.term); }
void Fields(auto& codec, ResponsePacket& p) {
  codec(p.round);
  for (int i = 0; i < kBurst; ++i) codec(p.departures[i], p.arrivals[i]);
}
void Fields(auto& codec, Course& course) { Course::ForEachField(std::ref(codec), course); }

struct Decoder {
  void operator()(auto&... fields) { (Read(fields), ...); }
  void Read(uint32_t& number) { number = in.Fixed<uint32_t>(); }
  void Read(bool& flag) { flag = in.Fixed<uint8_t>() != 0; }
  void Read(uint8_t& index) { valid &= (index = in.Fixed<uint8_t>()) < kBurst; }
  void Read(double& skew) { valid &= std::abs(skew = in.Fixed<double>()) <= 1; }
  // The range keeps sums and differences from overflowing.
  void Read(Duration& time) { time = std::clamp(in.Fixed<Duration>(), kNoTime, -kNoTime); }

  net::ByteReader in;
  bool valid = true;
};

}  // namespace

std::string Serialize(Packet packet) {
  char bytes[kMaxPacketSize];
  net::ByteWriter out(bytes);
  out.Fixed(static_cast<uint8_t>(packet.index() + 1));
  const auto encoder = [&](const auto&... fields) { (out.Fixed(fields), ...); };
  std::visit([&](auto& p) { Fields(encoder, p); }, packet);
  return {bytes, out.size()};
}

std::optional<Packet> ParsePacket(std::string_view bytes) {
  const Packet kinds[] = {BeaconPacket(), RequestPacket(), ResponsePacket(), HandoverPacket(),
                          Course()};
  Decoder decoder{net::ByteReader(bytes)};
  const size_t kind = decoder.in.Fixed<uint8_t>() - size_t{1};
  if (kind >= std::size(kinds)) return std::nullopt;
  Packet packet = kinds[kind];
  std::visit([&](auto& p) { Fields(decoder, p); }, packet);
  if (!decoder.valid || !decoder.in.ok() || !decoder.in.empty()) return std::nullopt;
  return packet;
}

}  // namespace lrd::clock
