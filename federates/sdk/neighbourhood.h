#ifndef LRD_FEDERATES_SDK_NEIGHBOURHOOD_H_
#define LRD_FEDERATES_SDK_NEIGHBOURHOOD_H_

#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "multicast/transport.h"
#include "net/mailbox.h"
#include "proto/registry.pb.h"

namespace lrd::sdk {

// Exchanges segments of shared memory with the members on this host: those whose mailbox this one
// can reach. Until an exchange is complete, and if it never is, the two use datagrams.
class Neighbourhood {
 public:
  // Before the join, so that nobody else can have taken the mailbox's name.
  static absl::StatusOr<Neighbourhood> Open(const std::string& join_id);

  const multicast::Segment& segment() const { return segment_; }

  // Call after the engine has had the view.
  void OnView(const v1::View& view, const v1::JoinResponse& ticket);
  // While it is busy, call Update() now and then, and when one of the descriptors is readable.
  bool is_busy() const { return !unsent_.empty() || !awaited_.empty(); }
  void Update(multicast::Transport& transport, Instant now);
  std::vector<int> descriptors() const {
    return awaited_.empty() ? std::vector<int>() : mailbox_.descriptors();
  }

 private:
  Neighbourhood(net::Mailbox mailbox, net::Descriptor memory, multicast::Segment segment)
      : mailbox_(std::move(mailbox)), memory_(std::move(memory)), segment_(std::move(segment)) {}

  std::string NoteFrom(multicast::MemberId member) const;
  void TakeLetters();

  net::Mailbox mailbox_;
  net::Descriptor memory_;
  multicast::Segment segment_;

  std::string password_;  // Shows that a letter is from one that has the federation's key.
  multicast::MemberId self_ = 0;
  multicast::MemberId newest_ = 0;
  std::map<multicast::MemberId, std::string> unsent_;  // To its join id.
  std::set<multicast::MemberId> awaited_;
  // A letter may come before the view that has its sender.
  std::map<multicast::MemberId, multicast::Segment> received_;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_NEIGHBOURHOOD_H_
