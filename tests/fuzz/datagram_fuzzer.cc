// Feeds a federate a run of datagrams: first as they are, and then sealed as a peer's frames.

#include <string>

#include "clock/packets.h"
#include "net/bytes.h"
#include "tests/fuzz/victim.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  lrd::fuzz::Victim victim;
  for (lrd::net::ByteReader in({data, size}); !in.empty();) {
    const std::string_view bytes = in.String();
    victim.TakeDatagram(std::string(bytes));
    victim.TakeSealed(bytes);
    lrd::clock::ParsePacket(bytes);
  }
  return 0;
}
