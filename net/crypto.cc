#include "net/crypto.h"

#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/rand.h>

#include "absl/log/check.h"
#include "net/bytes.h"

namespace lrd::net {
namespace {

const unsigned char* In(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.begin());
}
unsigned char* Out(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

}  // namespace

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  CHECK_EQ(RAND_bytes(Out(bytes), count), 1);
  return bytes;
}

std::string DeriveKey(std::string_view secret, std::string_view salt, std::string_view purpose) {
  std::string key(kKeySize, '\0');
  size_t size = key.size();
  EVP_PKEY_CTX* context = EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, nullptr);
  CHECK(EVP_PKEY_derive_init(context) == 1 &&
        EVP_PKEY_CTX_set_hkdf_md(context, EVP_sha256()) == 1 &&
        EVP_PKEY_CTX_set1_hkdf_key(context, In(secret), secret.size()) == 1 &&
        EVP_PKEY_CTX_set1_hkdf_salt(context, In(salt), salt.size()) == 1 &&
        EVP_PKEY_CTX_add1_hkdf_info(context, In(purpose), purpose.size()) == 1 &&
        EVP_PKEY_derive(context, Out(key), &size) == 1);
  EVP_PKEY_CTX_free(context);
  return key;
}

Digest::Digest() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  CHECK_EQ(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr), 1);
}

void Digest::Add(std::string_view part) {
  Add(part.size());
  CHECK_EQ(EVP_DigestUpdate(context_.get(), part.data(), part.size()), 1);
}

void Digest::Add(uint64_t number) {
  CHECK_EQ(EVP_DigestUpdate(context_.get(), &number, sizeof number), 1);
}

std::string Digest::Bytes() const {
  std::string bytes(32, '\0');
  EVP_MD_CTX* copy = EVP_MD_CTX_dup(context_.get());
  CHECK_EQ(EVP_DigestFinal_ex(copy, Out(bytes), nullptr), 1);
  EVP_MD_CTX_free(copy);
  return bytes;
}

uint64_t Hash64(std::initializer_list<std::string_view> parts) {
  Digest digest;
  for (const std::string_view part : parts) digest.Add(part);
  return ByteReader(digest.Bytes()).Fixed<uint64_t>();
}

}  // namespace lrd::net
