#ifndef LRD_CLOCK_SYNCHRONIZER_H_
#define LRD_CLOCK_SYNCHRONIZER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "clock/course.h"
#include "clock/discipline.h"
#include "clock/packets.h"
#include "net/time.h"

namespace lrd::clock {

// One member's part in keeping the compounded clock, with no I/O. All times passed in are readings
// of the host's counter.
//
// One member sends beacons, and its clock is the reference. Each beacon starts a round, in which
// one member on every other host, its leader, exchanges datagrams with the sender. A leader passes
// its course on to the other members on its host.
class Synchronizer {
 public:
  class Port {
   public:
    virtual ~Port() = default;
    // Returns when the packet left. That may be earlier than the truth, but never later.
    virtual Duration Send(uint32_t to, const Packet& packet) = 0;
  };

  struct Member {
    uint32_t id = 0;
    uint32_t host = 0;  // The same for those that read one counter.
  };

  Synchronizer(uint32_t self, Discipline::Kind discipline, Port* port);

  // `members` include this one, and are in the same order for all. The first sends the beacons, and
  // the first on each host leads it. A sender stays one for as long as it is a member.
  void SetMembers(std::vector<Member> members, Duration lock_bound, Duration now);

  // Once all have had time to lock, a relaxed sender makes only four rounds a second.
  void set_relaxed(bool relaxed) { relaxed_ = relaxed; }

  // `arrived` may be later than the truth, but never earlier.
  void OnPacket(uint32_t from, const Packet& packet, Duration arrived, Duration now);
  // Call no later than next_time(), which is empty if only a packet can give it work.
  void OnTime(Duration now);
  std::optional<Duration> next_time() const;

  const Course& course() const { return course_; }
  uint32_t sender() const { return sender_; }

 private:
  // What the sender knows of a leader.
  struct Leader {
    ResponsePacket response;
    RequestPacket request;  // Its newest.
  };

  void On(uint32_t from, const BeaconPacket& beacon, Duration arrived, Duration now);
  void On(uint32_t from, const RequestPacket& request, Duration arrived, Duration now);
  void On(uint32_t from, const ResponsePacket& response, Duration arrived, Duration now);
  void On(uint32_t from, const HandoverPacket& handover, Duration arrived, Duration now);
  void On(uint32_t from, const Course& course, Duration arrived, Duration now);

  void SetSender(uint32_t sender, uint32_t term, Duration now);
  void Elect();
  void SeeBeacon(const BeaconPacket& beacon, Duration arrived, Duration now);
  void Share();
  void MaybeHandOver();

  const uint32_t self_;
  const Discipline::Kind kind_;
  Port& port_;
  std::unique_ptr<Discipline> discipline_;
  Duration lock_bound_{0};
  Course course_;

  std::vector<Member> members_;
  uint32_t sender_ = 0;
  uint32_t term_ = 0;

  std::vector<uint32_t> neighbours_;

  uint32_t round_ = 0;
  Duration own_time_ = kNoTime;  // Our clock at the start of the round.
  BurstTimes arrivals_ = kNoTimes;
  BurstTimes departures_ = kNoTimes;

  // For the sender.
  std::map<uint32_t, Leader> leaders_;
  Duration next_beacon_{0};
  int quick_rounds_ = 0;
  bool relaxed_ = false;
};

}  // namespace lrd::clock

#endif  // LRD_CLOCK_SYNCHRONIZER_H_
