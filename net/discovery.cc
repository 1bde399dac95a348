#include "net/discovery.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "net/bytes.h"
#include "net/crypto.h"
#include "net/seal.h"
#include "net/status.h"
#include "net/udp_socket.h"

namespace lrd::net {
namespace {

using std::chrono_literals::operator""ms;

constexpr uint32_t kGroup = 0xefc40001;  // 239.196.0.1, just past the federations' groups.
constexpr Duration kRepeat = 200ms;
constexpr Duration kWaitForBetter = 50ms;
constexpr size_t kNumberSize = 16;
constexpr char kPurpose[] = "lrd discovery";

class Medium {
 public:
  static absl::StatusOr<Medium> Open(const Interface& interface, uint16_t port,
                                     const Credential& credential) {
    LRD_ASSIGN_OR_RETURN(UdpSocket socket, UdpSocket::OpenForGroups(interface, port));
    LRD_RETURN_IF_ERROR(socket.JoinGroup(kGroup));
    return Medium{std::move(socket), interface.ip | ~interface.netmask, credential.private_key};
  }

  void Send(std::string_view text) {
    const std::string datagram = SealAlone(secret, kPurpose, text);
    for (const uint32_t ip : {kGroup, broadcast}) {
      socket.Send({ip, socket.address().port}, datagram, datagram.size());
    }
  }

  void Receive(absl::FunctionRef<void(std::string_view)> handle) {
    socket.Receive([&](absl::Span<char> datagram) {
      if (const auto text = OpenAlone(secret, kPurpose, {datagram.data(), datagram.size()}))
        handle(*text);
    });
  }

  UdpSocket socket;
  uint32_t broadcast;
  std::string secret;
};

}  // namespace

absl::StatusOr<Announcement> Seek(const Interface& interface, uint16_t port,
                                  const Credential& credential, Instant deadline) {
  LRD_ASSIGN_OR_RETURN(Medium medium, Medium::Open(interface, port, credential));
  LRD_ASSIGN_OR_RETURN(const Waker waker, Waker::Create());
  const std::string number = RandomBytes(kNumberSize);
  const auto rank = [&](const Announcement& a) {
    return std::tuple(a.temporary, a.address.ip != interface.ip, a.address.ip);
  };
  std::vector<Announcement> answers;
  for (Instant repeat; Now() < deadline;) {
    if (Now() >= repeat) {
      medium.Send(number);
      repeat = Now() + kRepeat;
    }
    waker.Sleep(std::min(repeat, deadline), {medium.socket.fd()});
    medium.Receive([&](std::string_view text) {
      ByteReader in(text);
      if (in.Bytes(kNumberSize) != number) return;
      const Announcement answer{{in.Fixed<uint32_t>(), in.Fixed<uint16_t>()},
                                in.Fixed<uint8_t>() != 0};
      if (!in.ok()) return;
      answers.push_back(answer);
      deadline = std::min(deadline, Now() + (answer.temporary ? kWaitForBetter : 0ms));
    });
  }
  if (!answers.empty()) return std::ranges::min(answers, {}, rank);
  return absl::UnavailableError(absl::StrCat(
      "no services answered on ", interface.name, " (UDP port ", port,
      "); start `lrd serve --interface NAME` with the same credential, or give its address with "
      "--services or LRD_SERVICES"));
}

absl::StatusOr<std::unique_ptr<Announcer>> Announcer::Start(const Interface& interface,
                                                            const Credential& credential,
                                                            const Announcement& announcement) {
  LRD_ASSIGN_OR_RETURN(Medium medium,
                       Medium::Open(interface, announcement.address.port, credential));
  LRD_ASSIGN_OR_RETURN(Waker waker, Waker::Create());
  std::unique_ptr<Announcer> announcer(new Announcer(std::move(waker)));
  char fields[7];
  ByteWriter out(fields);
  out.Fixed(announcement.address.ip);
  out.Fixed(announcement.address.port);
  out.Fixed<uint8_t>(announcement.temporary ? 1 : 0);
  announcer->thread_ = std::jthread(
      [&waker = announcer->waker_, medium = std::move(medium),
       answer = std::string(fields, sizeof fields)](const std::stop_token& stop) mutable {
        for (; !stop.stop_requested(); waker.Sleep(kNever, {medium.socket.fd()})) {
          medium.Receive([&](std::string_view number) {
            if (number.size() == kNumberSize) medium.Send(absl::StrCat(number, answer));
          });
        }
      });
  return announcer;
}

Announcer::~Announcer() {
  thread_.request_stop();
  waker_.Wake();
}

}  // namespace lrd::net
