#include "net/seal.h"

#include <openssl/evp.h>

#include <algorithm>

#include "absl/log/check.h"
#include "net/bytes.h"
#include "net/crypto.h"

namespace lrd::net {
namespace {

constexpr size_t kNonceOffset = 5;
constexpr int kTagSize = kSealOverhead - kSealHeaderSize;

CipherContext NewCipher(std::string_view key, bool encrypt) {
  CHECK_EQ(key.size(), kKeySize);
  CipherContext cipher(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  CHECK_EQ(EVP_CipherInit_ex2(cipher.get(), EVP_aes_128_gcm(),
                              reinterpret_cast<const unsigned char*>(key.begin()), nullptr,
                              encrypt ? 1 : 0, nullptr),
           1);
  return cipher;
}

// Runs the cipher over a datagram whose contents are `size` bytes. `tag` is read when decrypting.
bool Apply(EVP_CIPHER_CTX* cipher, char* datagram, size_t size, const OSSL_PARAM* tag) {
  auto* header = reinterpret_cast<unsigned char*>(datagram);
  unsigned char* contents = header + kSealHeaderSize;
  int length = 0;
  return EVP_CipherInit_ex2(cipher, nullptr, nullptr, header + kNonceOffset, -1, tag) == 1 &&
         EVP_CipherUpdate(cipher, nullptr, &length, header, kSealHeaderSize) == 1 &&
         EVP_CipherUpdate(cipher, contents, &length, contents, size) == 1 &&
         EVP_CipherFinal_ex(cipher, contents + size, &length) == 1;
}

std::array<OSSL_PARAM, 2> TagParameter(char* datagram, size_t size) {
  return {{OSSL_PARAM_octet_string("tag", datagram + kSealHeaderSize + size, kTagSize),
           OSSL_PARAM_END}};
}

}  // namespace

std::optional<SealHeader> PeekHeader(absl::Span<const char> datagram) {
  ByteReader in({datagram.data(), datagram.size()});
  if (datagram.size() <= kSealOverhead || in.Fixed<uint8_t>() != kWireVersion) return std::nullopt;
  return SealHeader{in.Fixed<uint32_t>(), in.Fixed<uint32_t>(), in.Fixed<uint64_t>()};
}

Sealer::Sealer(uint32_t sender, std::string_view key)
    : sender_(sender), cipher_(NewCipher(key, /*encrypt=*/true)) {}

size_t Sealer::Seal(uint32_t destination, char* datagram, size_t size) {
  ByteWriter header(datagram);
  header.Fixed(kWireVersion);
  header.Fixed(sender_);
  header.Fixed(destination);
  header.Fixed(++counters_[destination]);
  CHECK(Apply(cipher_.get(), datagram, size, nullptr) &&
        EVP_CIPHER_CTX_get_params(cipher_.get(), TagParameter(datagram, size).data()) == 1);
  return size + kSealOverhead;
}

Opener::Opener(std::string_view key) : cipher_(NewCipher(key, /*encrypt=*/false)) {}

Opener::Result Opener::Open(const SealHeader& header, absl::Span<char> datagram,
                            std::string_view& contents) {
  const size_t size = datagram.size() - kSealOverhead;
  if (!Apply(cipher_.get(), datagram.data(), size, TagParameter(datagram.data(), size).data())) {
    return Result::kForged;
  }
  if (!windows_[header.destination].Admit(header.counter)) return Result::kReplayed;
  contents = {datagram.data() + kSealHeaderSize, size};
  return Result::kOpened;
}

bool Opener::ReplayWindow::Admit(uint64_t counter) {
  const uint64_t word = counter / 64;
  if (word + kWords <= newest_word_) return false;
  if (word > newest_word_) {
    for (uint64_t i = 0; i < std::min(word - newest_word_, kWords); ++i) {
      seen_[(word - i) % kWords] = 0;
    }
    newest_word_ = word;
  }
  uint64_t& bits = seen_[word % kWords];
  const uint64_t bit = uint64_t{1} << counter % 64;
  if ((bits & bit) != 0) return false;
  bits |= bit;
  return true;
}

std::string SealAlone(std::string_view secret, std::string_view purpose, std::string_view text) {
  const std::string salt = RandomBytes(kKeySize);
  std::string sealed = salt;
  sealed.resize(kKeySize + text.size() + kSealOverhead);
  text.copy(&sealed[kKeySize + kSealHeaderSize], text.size());
  Sealer(0, DeriveKey(secret, salt, purpose)).Seal(0, &sealed[kKeySize], text.size());
  return sealed;
}

std::optional<std::string> OpenAlone(std::string_view secret, std::string_view purpose,
                                     std::string_view sealed) {
  if (sealed.size() < kKeySize) return std::nullopt;
  std::string datagram(sealed.substr(kKeySize));
  const std::optional<SealHeader> header = PeekHeader(datagram);
  std::string_view text;
  if (!header ||
      Opener(DeriveKey(secret, sealed.substr(0, kKeySize), purpose))
              .Open(*header, absl::MakeSpan(datagram), text) != Opener::Result::kOpened) {
    return std::nullopt;
  }
  return std::string(text);
}

}  // namespace lrd::net
