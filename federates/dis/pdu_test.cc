#include "federates/dis/pdu.h"

#include <cmath>
#include <random>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "federates/dis/test_pdus.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lrd::dis {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::SizeIs;

std::string Hex(std::string_view text) {
  std::string bytes;
  EXPECT_TRUE(absl::HexStringToBytes(absl::StrReplaceAll(text, {{" ", ""}}), &bytes));
  return bytes;
}

absl::StatusOr<Pdu> Parse(std::string_view bytes) { return TakePdu(bytes); }
std::string Bytes(Body body) { return Serialize({{7, 9, 0x01020304}, std::move(body)}); }

void ExpectLayout(const Body& body, const std::string& hex) {
  EXPECT_EQ(absl::BytesToHexString(Bytes(body)), absl::BytesToHexString(Hex(hex)));
  EXPECT_TRUE(Parse(Hex(hex))->body == body);
}

constexpr char kPlace[] = "414e848000000000 412e848000000000 c1512a8800000000";

TEST(PduTest, AnEntityStateIsLaidOutAsTheStandardHasIt) {
  EntityState tank = Tank();
  tank.motion.frozen = tank.deactivated = true;
  ExpectLayout(
      tank,
      std::string("07 09 01 01 01020304 00b0 0000  0001 0002 0003 02 02"
                  "01 01 00de 04 05 06 07  01 01 00e1 08 09 0a 0b  3f800000 40000000 40400000") +
          kPlace +
          "3f000000 be800000 3fc00000  00e41019  04 000000000000000000000000000000"
          "40800000 40a00000 40c00000  3e000000 3d800000 bf800000"
          "01 54616e6b00000000000000  00000002"
          "00 01 0000 0000100b 3f400000 00000000  01 02 0001 00000200 02 01 0039 01 02 03 04");
}

TEST(PduTest, SoAreTheEvents) {
  const std::string ids = "0001 0002 0003  0004 0005 0006  0001 0002 0009  0001 0002 004d";
  const std::string munition = "02 02 0039 01 02 03 04  03e8 044c 0005 0258";
  const std::string velocity = "3f800000 40000000 40400000";
  ExpectLayout(Firing(), "07 09 02 02 01020304 0060 0000" + ids + "00000037" + kPlace + munition +
                             velocity + "44bb8000");
  ExpectLayout(Hit(),
               "07 09 03 02 01020304 0078 0000" + ids + velocity + kPlace + munition +
                   "40800000 40a00000 40c00000  01 01 0000  00 01 0000 0000100b 3f400000 00000000");
  const std::string request = "0001 0002 0000  ffff ffff ffff  00000007 00000008";
  ExpectLayout(Start(), "07 09 0d 05 01020304 002c 0000" + request + "00000009 0000000a 00000028");
  ExpectLayout(Stop(), "07 09 0e 05 01020304 0028 0000" + request + "02 05 0000 00000029");
  EXPECT_EQ(
      Bytes(Acknowledge{Stop().request, true}),
      Hex("07 09 0f 05 01020304 0020 0000  0001 0002 0000  ffff ffff ffff  0004 0001 00000029"));
}

TEST(PduTest, ABundleIsReadWithOrWithoutPaddingAndPastWhatIsUnsupported) {
  std::string signal = Bytes(Firing());
  signal[2] = 26;
  std::string old = Bytes(Tank());
  old[0] = 4;
  for (const size_t padding : {0, 4}) {
    const std::string bundle =
        Bytes(Start()).append(padding, 0).append(signal).append(old).append(Bytes(Tank()));
    std::string_view rest = bundle;
    EXPECT_TRUE(TakePdu(rest)->body == Body(Start()));
    EXPECT_EQ(TakePdu(rest).status(), absl::UnimplementedError("PDU type 26"));
    EXPECT_EQ(TakePdu(rest).status(), absl::UnimplementedError("protocol version 4"));
    EXPECT_TRUE(TakePdu(rest)->body == Body(Tank()));
    EXPECT_TRUE(rest.empty());
  }
}

TEST(PduTest, APduWithNoLengthIsTheRestOfItsDatagram) {
  std::string bytes = Bytes(Tank());
  bytes[9] = 0;
  EXPECT_TRUE(Parse(bytes)->body == Body(Tank()));
}

TEST(PduTest, BundlesKeepToTheirSizeAndNeedNoPadding) {
  const std::vector<Body> bodies = {Tank(), Tank(), Tank(), Start(), Stop()};
  EXPECT_THAT(ToDatagrams({}, bodies, 400), ElementsAre(SizeIs(352), SizeIs(176 + 44), SizeIs(40)));
  EXPECT_THAT(ToDatagrams({}, bodies, 0), SizeIs(5));
}

TEST(PduTest, EveryTruncationIsMalformedWhateverItsLengthSays) {
  for (const Body& body : std::vector<Body>{Tank(), Firing(), Hit(), Start(), Stop()}) {
    for (std::string bytes = Bytes(body); !bytes.empty();) {
      bytes.pop_back();
      EXPECT_TRUE(absl::IsInvalidArgument(Parse(bytes).status())) << bytes.size();
      if (bytes.size() < 10) continue;
      bytes[9] = static_cast<char>(bytes.size());
      EXPECT_TRUE(absl::IsInvalidArgument(Parse(bytes).status())) << bytes.size();
    }
  }
}

TEST(PduTest, NumbersThatAreNotFiniteAreNeitherReadNorWritten) {
  EXPECT_THAT(Parse(Bytes(Tank()).replace(48, 2, "\x7f\xf8")).status().message(),
              HasSubstr("not finite"));
  EntityState tank = Tank();
  tank.motion.velocity = {NAN, INFINITY, 1e300};
  EXPECT_TRUE(Parse(Bytes(tank)).ok());
}

TEST(PduTest, WhatOnlyVersionSevenHasIsNotMisread) {
  std::string tank = Bytes(Tank());
  tank[144] = 4;  // An entity association, in place of the turret.
  EXPECT_THAT(std::get<EntityState>(Parse(tank)->body).parts, ElementsAre(Tank().parts[1]));
  std::string explosion = Bytes(Hit());
  explosion[10] = 0x20;
  EXPECT_EQ(std::get<Detonation>(Parse(explosion)->body).shot.warhead, 0);
  explosion[0] = 6;  // Where that byte is padding.
  EXPECT_EQ(std::get<Detonation>(Parse(explosion)->body).shot.warhead, 1000);
}

TEST(PduTest, DamagedBundlesAlwaysComeToAnEndAndWhatIsReadCanBeWrittenBack) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): so that a failure repeats.
  int read = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string bytes = Bytes(Tank()) + Bytes(Hit()) + Bytes(Start());
    for (int i = 0; i < 8; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    for (std::string_view rest = bytes; !rest.empty();) {
      const size_t before = rest.size();
      if (const absl::StatusOr<Pdu> pdu = TakePdu(rest); pdu.ok()) {
        ++read;
        ASSERT_TRUE(Parse(Serialize(*pdu))->body == pdu->body);
      }
      ASSERT_LT(rest.size(), before);
    }
  }
  EXPECT_GT(read, 5000);
}

TEST(PduTest, AClockTimeIsHoursAndAShareOfOne) {
  const ClockTime time = ClockTime::From(std::chrono::minutes(150));
  EXPECT_EQ(time, (ClockTime{2, 0x80000000}));
  EXPECT_DOUBLE_EQ(time.ToSeconds(), 9000);
}

}  // namespace
}  // namespace lrd::dis
