// The cluster's credential: one private key and its self-signed certificate, in one PEM file.
// Servers and clients both present that certificate and trust no other.

#ifndef LRD_NET_CREDENTIAL_H_
#define LRD_NET_CREDENTIAL_H_

#include <string>

#include "absl/status/statusor.h"

namespace lrd::net {

// The name in every certificate. Holding the key identifies a peer; host names do not.
inline constexpr char kCredentialName[] = "lrd";

struct Credential {
  std::string path;  // Absolute.
  std::string certificate;
  std::string private_key;
};

// Reads the credential at `path`. An empty path means $LRD_CREDENTIAL, or else lrd/credential in
// the user's configuration folder. Refuses a file that other users can read.
absl::StatusOr<Credential> LoadCredential(const std::string& path);

// The same, but first makes the file if there is none. Safe to race with other processes.
absl::StatusOr<Credential> LoadOrCreateCredential(const std::string& path);

}  // namespace lrd::net

#endif  // LRD_NET_CREDENTIAL_H_
