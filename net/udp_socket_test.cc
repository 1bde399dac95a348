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
  EXPECT_THAT(UdpSocket::Open(*FindInterface(""), taken.address().port).status().message(),
              HasSubstr(taken.address().ToString()));
}

}  // namespace
}  // namespace lrd::net
