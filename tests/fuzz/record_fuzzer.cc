// Feeds a federate any records, on two of a peer's streams.

#include <string>

#include "net/bytes.h"
#include "tests/fuzz/victim.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using lrd::multicast::Channel;
  lrd::fuzz::Victim victim;
  uint64_t positions[2] = {};
  for (const Channel channel : {0, 1}) victim.TakeFrame(lrd::multicast::OpenFrame{channel});
  for (lrd::net::ByteReader in({data, size}); !in.empty();) {
    // One byte chooses the channel and the length, which the fuzzer would seldom get right.
    const auto head = in.Fixed<uint8_t>();
    const Channel channel = head >> 7;
    const std::string_view body = in.Bytes(head & 0x7f);
    const std::string record = std::string{static_cast<char>(body.size()), 0, 0, 0}.append(body);
    victim.TakeFrame(lrd::multicast::DataFrame{channel, positions[channel], 0, record});
    positions[channel] += record.size();
  }
  return 0;
}
