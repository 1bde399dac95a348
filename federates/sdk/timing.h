#ifndef LRD_FEDERATES_SDK_TIMING_H_
#define LRD_FEDERATES_SDK_TIMING_H_

#include <vector>

#include "federates/sdk/driver.h"
#include "proto/registry.pb.h"
#include "proto/task_group.pb.h"

namespace lrd::rpc {
class Client;
}

namespace lrd::sdk {

// A federate's part in real time: tells its clock who the members are, and follows the
// TimeService's pace.
class Timing {
 public:
  Timing(const v1::Assignment* assignment, Driver* driver, rpc::Client* client);

  // These two need the driver's lock.
  void OnView(const v1::View& view, const v1::JoinResponse& ticket);
  void Describe(v1::MemberReport& report) const;

  // The rest take it themselves, and call the service.

  // Returns when the client is shut down.
  absl::Status Follow();
  // Answers a pace that is changing, if there is one.
  void Answer();
  void Slip();

 private:
  const v1::Assignment& assignment_;
  Driver& driver_;
  rpc::Client& client_;
  std::vector<clock::CompoundedClock::Member> members_;
};

}  // namespace lrd::sdk

#endif  // LRD_FEDERATES_SDK_TIMING_H_
