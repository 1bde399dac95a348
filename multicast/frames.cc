#include "multicast/frames.h"

namespace lrd::multicast {
namespace {

// Far beyond any real stream, and low enough that sums of positions cannot overflow.
constexpr uint64_t kMaxPosition = uint64_t{1} << 62;

// Each layout is stated once, as calls on a codec that either writes the fields or reads them.
void Fields(auto& codec, DataFrame& f) {
  codec(f.channel, f.position, f.stable);
  codec.Rest(f.bytes);
}
void Fields(auto& codec, RepairFrame& f) {
  codec(f.channel, f.origin, f.position, f.echo);
  codec.Rest(f.bytes);
}
void Fields(auto& codec, OpenFrame& f) { codec(f.channel, f.start); }
void Fields(auto& codec, ProbeFrame& f) { codec(f.channel, f.sent, f.stable); }
void Fields(auto& codec, AckFrame& f) {
  codec(f.channel, f.origin, f.held, f.seen, f.limit, f.stall_depth, f.stamp);
  codec.Each(f.missing, [&](Range& range) { codec(range.begin, range.end); });
}
void Fields(auto& codec, AliveFrame& f) {
  codec(f.stamp);
  codec.Each(f.echoes, [&](AliveFrame::Echo& echo) {
    codec(echo.member, echo.stamp, echo.channels, echo.largest);
  });
}
void Fields(auto& codec, CallFrame& f) {
  codec(f.channel);
  codec.Rest(f.padding);
}

struct Encoder {
  void operator()(const auto&... fields) { (out.Fixed(fields), ...); }
  void Rest(std::string_view bytes) { out.Bytes(bytes); }
  void Each(auto& items, auto visit) {
    for (auto& item : items) visit(item);
  }
  net::ByteWriter& out;
};

struct Decoder {
  void operator()(auto&... fields) { (Read(fields), ...); }
  void Rest(std::string_view& bytes) { bytes = in.Bytes(in.rest().size()); }
  void Each(auto& items, auto visit) {
    while (!in.empty()) visit(items.emplace_back());
  }

  template <typename T>
  void Read(T& field) {
    field = in.Fixed<T>();
    // Every unsigned 64-bit field is a position, and every signed one a stamp.
    if constexpr (sizeof(T) == 8) valid &= static_cast<uint64_t>(field) < kMaxPosition;
  }

  net::ByteReader in;
  bool valid = true;
};

// The first byte of a frame is its index in Frame, plus one.
template <size_t kIndex = 0>
std::optional<Frame> Decode(size_t type, Decoder& decoder) {
  if constexpr (kIndex == std::variant_size_v<Frame>) {
    return std::nullopt;
  } else {
    if (type != kIndex + 1) return Decode<kIndex + 1>(type, decoder);
    std::variant_alternative_t<kIndex, Frame> frame;
    Fields(decoder, frame);
    if constexpr (requires { frame.channel; }) decoder.valid &= frame.channel < kMaxChannels;
    if (!decoder.valid || !decoder.in.ok() || !decoder.in.empty()) return std::nullopt;
    return frame;
  }
}

}  // namespace

void WriteFrame(const Frame& frame, net::ByteWriter& out) {
  out.Fixed(static_cast<uint8_t>(frame.index() + 1));
  Encoder encoder{out};
  // Fields() serves both directions, so it takes no const; the encoder only reads.
  std::visit([&](auto& f) { Fields(encoder, f); }, const_cast<Frame&>(frame));
}

std::optional<Frame> ParseFrame(std::string_view bytes) {
  Decoder decoder{net::ByteReader(bytes)};
  const auto type = decoder.in.Fixed<uint8_t>();
  return Decode(type, decoder);
}

}  // namespace lrd::multicast
