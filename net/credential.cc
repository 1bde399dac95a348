#include "net/credential.h"

#include <openssl/crypto.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "net/descriptor.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::net {
namespace {

// At exit, OpenSSL would free its tables while gRPC's threads are still ending, and now and then
// crash a federate that had done its work. This has to come before any other use of OpenSSL.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): a C function.
[[maybe_unused]] const int keep_openssl_at_exit =
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

constexpr std::string_view kFirstLine = "LRD credential, format 1";

template <auto Free, typename T>
auto Own(T* pointer) {
  return std::unique_ptr<T, decltype(Free)>(pointer, Free);
}

absl::StatusOr<std::string> Locate(std::string path) {
  if (path.empty()) path = Environment("LRD_CREDENTIAL");
  if (path.empty()) {
    LRD_ASSIGN_OR_RETURN(path, UserFolder("XDG_CONFIG_HOME", ".config"));
    path += "/credential";
  }
  return std::filesystem::absolute(path).string();
}

Credential ToPem(X509* certificate, EVP_PKEY* key) {
  const auto text = [](auto write) {
    const auto out = Own<BIO_free>(BIO_new(BIO_s_mem()));
    CHECK_EQ(write(out.get()), 1);
    char* data = nullptr;
    const size_t size = BIO_get_mem_data(out.get(), &data);
    return std::string(data, size);
  };
  return {.certificate = text([&](BIO* out) { return PEM_write_bio_X509(out, certificate); }),
          .private_key = text([&](BIO* out) {
            return PEM_write_bio_PrivateKey(out, key, nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

Credential Generate() {
  const auto key = Own<EVP_PKEY_free>(EVP_EC_gen("P-256"));
  const auto owner = Own<X509_free>(X509_new());
  X509* certificate = owner.get();
  X509_NAME* name = X509_get_subject_name(certificate);
  const auto host = Own<X509_EXTENSION_free>(X509V3_EXT_conf_nid(
      nullptr, nullptr, NID_subject_alt_name, absl::StrCat("DNS:", kCredentialName).c_str()));
  // Valid at any date, because the hosts of a cluster need not agree on one.
  CHECK(X509_set_version(certificate, X509_VERSION_3) == 1 &&
        ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
        ASN1_TIME_set_string(X509_getm_notBefore(certificate), "690101000000Z") == 1 &&
        ASN1_TIME_set_string(X509_getm_notAfter(certificate), "99991231235959Z") == 1 &&
        X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                   reinterpret_cast<const unsigned char*>(kCredentialName), -1, -1,
                                   0) == 1 &&
        X509_set_issuer_name(certificate, name) == 1 &&
        X509_set_pubkey(certificate, key.get()) == 1 &&
        X509_add_ext(certificate, host.get(), -1) == 1 &&
        X509_sign(certificate, key.get(), EVP_sha256()) > 0);
  return ToPem(certificate, key.get());
}

absl::Status Create(const std::string& path) {
  LRD_RETURN_IF_ERROR(MakeFolder(std::filesystem::path(path).parent_path()));
  const Credential made = Generate();
  const std::string text = absl::StrCat(kFirstLine, "\n", made.certificate, made.private_key);
  std::string draft = path + ".XXXXXX";
  const Descriptor file(mkstemp(draft.data()));
  const absl::Cleanup remove_draft = [&] { unlink(draft.c_str()); };
  // link() never replaces a file, so racing processes all end up with the winner's.
  if (!file.valid() || write(file.get(), text.data(), text.size()) != std::ssize(text) ||
      fsync(file.get()) != 0 || (link(draft.c_str(), path.c_str()) != 0 && errno != EEXIST)) {
    return absl::ErrnoToStatus(
        errno, absl::StrCat("cannot make the credential ", path, " (LRD_CREDENTIAL moves it)"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Credential> LoadCredential(const std::string& path) {
  LRD_ASSIGN_OR_RETURN(const std::string found, Locate(path));
  struct stat facts{};
  if (stat(found.c_str(), &facts) != 0) {
    return absl::ErrnoToStatus(
        errno,
        absl::StrCat("no credential at ", found,
                     " (copy it from the host that runs the services, or set LRD_CREDENTIAL)"));
  }
  if ((facts.st_mode & 077) != 0) {
    return absl::PermissionDeniedError(
        absl::StrCat("other users can reach the credential ", found, "; run: chmod 600 ", found));
  }
  LRD_ASSIGN_OR_RETURN(const std::string text, ReadFile(found, 1 << 16));
  const auto in = Own<BIO_free>(BIO_new_mem_buf(text.data(), text.size()));
  const auto certificate = Own<X509_free>(PEM_read_bio_X509(in.get(), nullptr, nullptr, nullptr));
  char no_password[] = "";
  const auto key =
      Own<EVP_PKEY_free>(PEM_read_bio_PrivateKey(in.get(), nullptr, nullptr, no_password));
  if (text.find(kFirstLine) == std::string::npos || certificate == nullptr || key == nullptr ||
      X509_check_private_key(certificate.get(), key.get()) != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(found, " is not a whole '", kFirstLine, "' file; copy it again"));
  }
  Credential credential = ToPem(certificate.get(), key.get());
  credential.path = found;
  return credential;
}

absl::StatusOr<Credential> LoadOrCreateCredential(const std::string& path) {
  LRD_ASSIGN_OR_RETURN(const std::string found, Locate(path));
  if (access(found.c_str(), F_OK) != 0) LRD_RETURN_IF_ERROR(Create(found));
  return LoadCredential(found);
}

}  // namespace lrd::net
