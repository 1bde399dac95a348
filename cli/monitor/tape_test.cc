#include "cli/monitor/tape.h"

#include <gtest/gtest.h>

#include <string>
#include <thread>
#include <vector>

#include "cli/monitor/frame.h"
#include "cli/monitor/test_messages.h"

namespace lrd::monitor {
namespace {

using std::chrono::seconds;

constexpr int kSteps = 300;
constexpr Tape::Limits kLimits{.block_size = 1000, .keyframe_bytes = 1 << 20};

// Each object lives for twenty steps, and is shot at.
void Step(int step, TestSender& model) {
  model.time = seconds(step);
  model.Register("Car", std::to_string(step), {{"number", step}, {"x", 0}, {"y", step}});
  for (int n = std::max(step - 19, 0); n < step; ++n)
    model.Update("Car", std::to_string(n), {{"x", step - n}});
  model.Send("Shot", {{"target", step - 10}});
  if (step >= 20) model.Remove("Car", std::to_string(step - 20));
}

std::string FrameAt(Tape& tape, Time time) {
  std::string frame;
  EXPECT_TRUE(tape.Look(time, [&](const Scene& scene) { frame = EncodeFrame(scene, {}); }).ok());
  return frame;
}

std::vector<std::string> FramesAsItWent() {
  Scene scene;
  TestSender model([&](const Message& message) { scene.OnMessage(message); });
  std::vector<std::string> frames;
  for (int step = 0; step < kSteps; ++step) {
    Step(step, model);
    frames.push_back(EncodeFrame(scene, {}));
  }
  return frames;
}

void Fill(Tape& tape) {
  TestSender model([&](const Message& message) { ASSERT_TRUE(tape.Append(message).ok()); });
  for (int step = 0; step < kSteps; ++step) {
    Step(step, model);
    ASSERT_LE(tape.keyframe_bytes(), kLimits.keyframe_bytes);
  }
  ASSERT_TRUE(tape.Flush().ok());
}

TEST(TapeTest, ASeekInEitherDirectionGivesTheSceneAsItWas) {
  const std::vector<std::string> frames = FramesAsItWent();
  const auto tape = *Tape::Create(kLimits);
  Fill(*tape);
  EXPECT_GT(tape->keyframe_bytes(), kLimits.keyframe_bytes / 4);

  for (int seek = 0; seek < 200; ++seek) {
    const int step = seek * seek * 37 % kSteps;
    ASSERT_EQ(FrameAt(*tape, seconds(step)), frames[step]) << step;
  }
  for (int step = 0; step < kSteps; ++step)
    ASSERT_EQ(FrameAt(*tape, seconds(step)), frames[step]) << step;
}

TEST(TapeTest, ALookAtWhatHasYetToBeWrittenDoesNotSpoilLaterOnes) {
  const auto tape = *Tape::Create(kLimits);
  std::jthread writer([&] { Fill(*tape); });
  for (int step = 0; step < kSteps; ++step) FrameAt(*tape, seconds(step));
  writer.join();
  EXPECT_EQ(FrameAt(*tape, seconds(kSteps - 1)), FramesAsItWent().back());
}

TEST(TapeTest, PlaysWithNoRoomForAKeyframe) {
  const auto tape = *Tape::Create({.block_size = 1000, .keyframe_bytes = 1});
  Fill(*tape);
  EXPECT_EQ(FrameAt(*tape, seconds(100)), FramesAsItWent()[100]);
}

}  // namespace
}  // namespace lrd::monitor
