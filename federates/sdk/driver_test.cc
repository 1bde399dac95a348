#include "federates/sdk/driver.h"

#include <thread>

#include "gtest/gtest.h"
#include "net/crypto.h"

namespace lrd::sdk {
namespace {

using std::chrono_literals::operator""ms;

// Engines on real sockets, with no services, so that ThreadSanitizer can see all that runs.
class DriverTest : public testing::Test {
 protected:
  DriverTest() {
    // On first use OpenSSL fills lock-free tables, whose atomics ThreadSanitizer cannot see.
    const net::Sealer first_use(0, core::DataKey("key", {}));
    for (uint32_t id = 1; id <= 3; ++id) {
      v1::Member& member = *view_.add_members();
      member.set_id(id);
      member.set_name(std::to_string(id));
      member.set_join_id(net::RandomBytes(16));
      member.set_regulating(true);
      member.set_datagram_size(1472);
      drivers_.push_back(
          *Driver::Create({.name = member.name(), .lookahead = 1ms}, *net::FindInterface("")));
      *member.mutable_data_address() = ToProto(drivers_.back()->link().own().address());
      // Two share memory, and reach the third by datagram.
      const Driver::Lock lock = drivers_.back()->Acquire();
      if (id < 3) segments_[id - 1] = *drivers_.back()->ports().ShareMemory(member.join_id());
    }
  }

  // What the session's thread does.
  void Admit(int index) {
    Driver& driver = *drivers_[index];
    core::Engine::Ticket ticket{.member = view_.members(index), .asked = Now()};
    ticket.response.set_member(index + 1);
    ticket.response.set_key("key");
    ticket.response.set_silence_timeout_ns(Duration(std::chrono::minutes(1)).count());
    Driver::Lock lock = driver.Acquire();
    ticket.segment = segments_[index];
    driver.engine().Begin(ticket, &driver.link(), Now());
    driver.ports().OnView(view_, ticket.response);
    driver.Notify();
    driver.WaitAside(lock, [&] { return driver.engine().earliest_start().has_value(); });
    driver.engine().Start(Duration(0));
    driver.Notify();
  }

  v1::View view_;
  std::optional<multicast::Segment> segments_[3];
  std::vector<std::unique_ptr<Driver>> drivers_;
};

TEST_F(DriverTest, CallersSessionsAndBackgroundThreadsShareTheEngines) {
  constexpr int kSteps = 1000;
  std::vector<std::jthread> models;
  models.reserve(3);
  for (int index = 0; index < 3; ++index) {
    models.emplace_back([this, index] {
      Driver& driver = *drivers_[index];
      core::Engine& engine = driver.engine();
      Driver::Lock lock = driver.Acquire();
      const uint32_t timed = *engine.Publish("Timed", /*timestamped=*/true);
      const uint32_t prompt = *engine.Publish("Prompt", /*timestamped=*/false);
      for (const char* name : {"Timed", "Prompt"}) engine.Subscribe(name).IgnoreError();
      const std::jthread session([this, index] { Admit(index); });
      size_t bytes = 0;
      for (int step = 1;; ++step) {
        EXPECT_TRUE(driver
                        .Wait(
                            lock,
                            [&] { return engine.time().started() && !engine.time().pending(); },
                            kNever)
                        .ok());
        net::ByteQueue batch;
        engine.TakeDeliveries(batch);
        bytes += batch.size();
        if (step > kSteps) break;
        for (const uint32_t class_id : {prompt, prompt, timed}) {
          EXPECT_TRUE(engine.outbox().Send(class_id, {}, std::nullopt).ok());
          driver.OnSent(class_id == timed);
        }
        lock.unlock();
        // Long enough for the background thread to take over.
        if (step % 300 == 50 * index) std::this_thread::sleep_for(200ms);
        lock.lock();
        engine.Request(model::Tag{step * 1ms}, /*next_event=*/false);
        driver.Update();
      }
      EXPECT_EQ(bytes, 2 * 3 * kSteps * sizeof(core::Delivery));
      lock.unlock();
    });
  }
}

TEST_F(DriverTest, AnotherThreadCanCancelAWait) {
  Driver& driver = *drivers_[0];
  Driver::Lock lock = driver.Acquire();
  std::jthread canceller;
  const auto never = [&] {
    if (!canceller.joinable()) canceller = std::jthread([&] { driver.Cancel(); });
    return false;
  };
  EXPECT_TRUE(absl::IsCancelled(driver.Wait(lock, never, kNever)));
  EXPECT_TRUE(absl::IsDeadlineExceeded(driver.Wait(lock, never, Now() + 1ms)));
}

}  // namespace
}  // namespace lrd::sdk
