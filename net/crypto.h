// Random bytes, hashing and key derivation, from OpenSSL.

#ifndef LRD_NET_CRYPTO_H_
#define LRD_NET_CRYPTO_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace lrd::net {

inline constexpr size_t kKeySize = 16;

std::string RandomBytes(size_t count);

// A key of kKeySize bytes, by HKDF-SHA256. Each salt and purpose gives an unrelated key.
std::string DeriveKey(std::string_view secret, std::string_view salt, std::string_view purpose);

// SHA-256 of a sequence of parts. Each part is preceded by its length, so that ("ab", "c") and
// ("a", "bc") differ.
class Digest {
 public:
  Digest();

  void Add(std::string_view part);
  void Add(uint64_t number);

  // The 32-byte hash of what has been added so far.
  std::string Bytes() const;

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

// The first eight bytes of the Digest of `parts`: the same on every host and in every run.
uint64_t Hash64(std::initializer_list<std::string_view> parts);

}  // namespace lrd::net

#endif  // LRD_NET_CRYPTO_H_
