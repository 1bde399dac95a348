#include "federates/sdk/neighbourhood.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "lrd/values.h"
#include "net/bytes.h"
#include "net/crypto.h"
#include "net/shared_memory.h"
#include "net/status.h"

namespace lrd::sdk {
namespace {

using multicast::MemberId;
using multicast::Segment;

std::string MailboxOf(const std::string& join_id) {
  return absl::StrCat("lrd-", absl::Hex(net::Hash64({join_id})));
}

}  // namespace

absl::StatusOr<Neighbourhood> Neighbourhood::Open(const std::string& join_id) {
  LRD_ASSIGN_OR_RETURN(net::Mailbox mailbox, net::Mailbox::Open(MailboxOf(join_id)));
  LRD_ASSIGN_OR_RETURN(net::Descriptor memory, net::CreateSharedMemory(Segment::Size()));
  LRD_ASSIGN_OR_RETURN(auto mapping, net::MapSharedMemory(memory, Segment::Size()));
  return Neighbourhood(std::move(mailbox), std::move(memory), Segment(std::move(mapping)));
}

std::string Neighbourhood::NoteFrom(MemberId member) const {
  return absl::StrCat(Bytes(&member, sizeof member).contents, password_);
}

void Neighbourhood::OnView(const v1::View& view, const v1::JoinResponse& ticket) {
  if (password_.empty()) password_ = net::DeriveKey(ticket.key(), "lrd", "lrd memory");
  self_ = ticket.member();
  for (const v1::Member& member : view.members()) {
    if (member.id() > newest_ && member.id() != self_) unsent_[member.id()] = member.join_id();
    newest_ = std::max(newest_, member.id());
  }
  const auto has_gone = [&](MemberId id) {
    return id <= newest_ && !std::ranges::binary_search(view.members(), id, {}, &v1::Member::id);
  };
  std::erase_if(awaited_, has_gone);
  std::erase_if(received_, [&](const auto& entry) { return has_gone(entry.first); });
}

void Neighbourhood::Update(multicast::Transport& transport, Instant now) {
  std::erase_if(unsent_, [&](const auto& entry) {
    const auto& [id, join_id] = entry;
    const auto posting = net::Mailbox::Post(MailboxOf(join_id), NoteFrom(self_), memory_);
    if (posting == net::Mailbox::Posting::kPosted) awaited_.insert(id);
    return posting != net::Mailbox::Posting::kTryAgain;
  });
  TakeLetters();
  std::erase_if(received_, [&](const auto& entry) {
    if (awaited_.erase(entry.first) == 0) return false;
    transport.AddSegment(entry.first, entry.second, now);
    return true;
  });
}

void Neighbourhood::TakeLetters() {
  while (const std::optional<net::Mailbox::Letter> letter = mailbox_.Take()) {
    const auto from = net::ByteReader(letter->note).Fixed<MemberId>();
    if (letter->note != NoteFrom(from)) continue;
    if (auto mapping = net::MapSharedMemory(letter->enclosed, Segment::Size()); mapping.ok()) {
      received_.emplace(from, Segment(*std::move(mapping)));
    } else {
      awaited_.erase(from);
    }
  }
}

}  // namespace lrd::sdk
