#include "federates/sdk/call.h"

#include "net/bytes.h"

namespace lrd::sdk {

constexpr Duration kNoClock = Duration::min();

void AppendHead(const Call& call, std::string& out) {
  const size_t before = out.size();
  out.resize(before + 8 * net::kMaxVarintSize + call.class_name.size() + call.name.size());
  net::ByteWriter writer(out.data() + before);
  writer.Fixed(call.kind);
  writer.Fixed(call.flags);
  writer.Fixed(call.tag.time);
  writer.Varint(call.tag.microstep);
  writer.Fixed(call.clock.value_or(kNoClock));
  writer.Varint(call.callback);
  writer.Fixed(call.object);
  writer.String(call.class_name);
  writer.String(call.name);
  out.resize(before + writer.size());
}

std::optional<Call> ParseCall(std::string_view bytes) {
  net::ByteReader in(bytes);
  Call call{.kind = in.Fixed<Call::Kind>(),
            .flags = in.Fixed<uint8_t>(),
            .tag = {in.Fixed<Duration>(), static_cast<uint32_t>(in.Varint())},
            .clock = in.Fixed<Duration>(),
            .callback = in.Varint(),
            .object = in.Fixed<uint64_t>(),
            .class_name = in.String(),
            .name = in.String(),
            .fields = in.rest()};
  if (call.clock == kNoClock) call.clock.reset();
  return in.ok() ? std::optional(call) : std::nullopt;
}

}  // namespace lrd::sdk
