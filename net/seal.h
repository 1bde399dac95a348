// Sealed datagrams: encrypted and authenticated with AES-128-GCM, and accepted only once.
//
//   version (1) | sender (4) | destination (4) | counter (8) | ciphertext | tag (16)
//
// The header is authenticated, and its destination and counter form the nonce. Each sender has a
// key of its own, and counts its datagrams to each destination.

#ifndef LRD_NET_SEAL_H_
#define LRD_NET_SEAL_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"

struct evp_cipher_ctx_st;

namespace lrd::net {

inline constexpr uint8_t kWireVersion = 1;
inline constexpr size_t kSealHeaderSize = 17;
inline constexpr size_t kSealOverhead = kSealHeaderSize + 16;

struct SealHeader {
  uint32_t sender = 0;
  uint32_t destination = 0;
  uint64_t counter = 0;
};

// What a datagram claims of itself. Empty if it is too short or of another version.
std::optional<SealHeader> PeekHeader(absl::Span<const char> datagram);

using CipherContext = std::unique_ptr<evp_cipher_ctx_st, void (*)(evp_cipher_ctx_st*)>;

// Seals one sender's datagrams.
class Sealer {
 public:
  Sealer(uint32_t sender, std::string_view key);

  // Seals, in place, the `size` bytes at `datagram + kSealHeaderSize`. Returns the size of the
  // datagram, which is `size + kSealOverhead`.
  size_t Seal(uint32_t destination, char* datagram, size_t size);

 private:
  uint32_t sender_;
  CipherContext cipher_;
  absl::flat_hash_map<uint32_t, uint64_t> counters_;
};

// Opens one sender's datagrams.
class Opener {
 public:
  enum class Result { kOpened, kForged, kReplayed };

  explicit Opener(std::string_view key);

  // Decrypts `datagram` in place, and on kOpened points `contents` into it. A datagram that more
  // than about a thousand later ones have overtaken counts as replayed.
  Result Open(const SealHeader& header, absl::Span<char> datagram, std::string_view& contents);

 private:
  // The recent counters seen for one destination, as a ring of bits.
  class ReplayWindow {
   public:
    // Notes `counter`. Returns false if it was noted before, or is too old to tell.
    bool Admit(uint64_t counter);

   private:
    static constexpr uint64_t kWords = 16;
    uint64_t newest_word_ = 0;
    std::array<uint64_t, kWords> seen_{};
  };

  CipherContext cipher_;
  absl::flat_hash_map<uint32_t, ReplayWindow> windows_;
};

// For a message that belongs to no run of datagrams. It is sealed with a key of its own, from the
// secret, the purpose and a random salt that goes before it. Nothing tells whether it is a replay.
std::string SealAlone(std::string_view secret, std::string_view purpose, std::string_view text);
std::optional<std::string> OpenAlone(std::string_view secret, std::string_view purpose,
                                     std::string_view sealed);

}  // namespace lrd::net

#endif  // LRD_NET_SEAL_H_
