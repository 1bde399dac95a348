#include "net/udp_socket.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "net/waker.h"

namespace lrd::net {
namespace {

using testing::HasSubstr;

TEST(UdpSocketTest, ATrainArrivesAsItsDatagrams) {
  const Interface loopback = *FindInterface("");
  UdpSocket from = *UdpSocket::Open(loopback);
  UdpSocket to = *UdpSocket::Open(loopback);
  ASSERT_EQ(from.Send(to.address(), "aaaabbbbcc", 4), 0);
  std::vector<std::string> got;
  const Waker waker = *Waker::Create();
  while (got.size() < 3) {
    waker.Sleep(kNever, {to.fd()});
    to.Receive([&](absl::Span<char> bytes) { got.emplace_back(bytes.data(), bytes.size()); });
  }
  EXPECT_THAT(got, testing::ElementsAre("aaaa", "bbbb", "cc"));
}

TEST(UdpSocketTest, SetUpErrorsSayWhatToDo) {
  EXPECT_THAT(FindInterface("eth99").status().message(), HasSubstr("this host has lo (127.0.0.1)"));
  EXPECT_THAT(Resolve("localhost:99999").status().message(), HasSubstr("from 1 to 65535"));
  const UdpSocket taken = *UdpSocket::Open(*FindInterface(""));
  Interface narrow = *FindInterface("127.0.0.0/8");
  narrow.ports = {taken.address().port, taken.address().port};
  EXPECT_THAT(UdpSocket::Open(narrow).status().message(), HasSubstr(taken.address().ToString()));
  narrow.ports = *ParsePorts("27000-27002");
  const UdpSocket all[] = {*UdpSocket::Open(narrow), *UdpSocket::Open(narrow),
                           *UdpSocket::Open(narrow)};
  EXPECT_EQ(all[0].address().port + all[1].address().port + all[2].address().port, 3 * 27001);
  EXPECT_THAT(UdpSocket::Open(narrow).status().message(), HasSubstr("a wider range with --ports"));
}

}  // namespace
}  // namespace lrd::net
