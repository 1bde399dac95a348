// Two federates move 10,000 entities about a square, and each of the others watches a moving
// hundredth of it. A watcher works out for itself what it should know at each step, and reports how
// often it was wrong, and how many bytes its host received.

#include <cmath>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "lrd/federate.h"

namespace {

constexpr int kEntities = 10'000;
constexpr int kMovers = 2;

// From 0 to 1, at a speed and from a start that depend on `seed`.
double Wander(int seed, int step) {
  const double start = std::fmod(seed * seed * 0.6180339887, 1);
  return std::fmod(start + step * 0.01 * std::fmod(seed * 0.4142135623, 1), 1);
}

lrd::Region Square(int watcher, int step) {
  const double x = 0.9 * Wander(2 * watcher, step);
  const double y = 0.9 * Wander(2 * watcher + 1, step);
  return {{"x", x, x + 0.1}, {"y", y, y + 0.1}};
}

// With all headers, and whatever else the network brought.
double BytesReceived() {
  std::ifstream table("/proc/self/net/dev");
  double bytes = 0;
  for (std::string word; table >> word && word != "eth0:";) {
  }
  table >> bytes;
  return bytes;
}

void Move(lrd::Federate& federate, int place, bool regions) {
  const lrd::Class entity = federate.Publish("Entity");
  std::map<int, lrd::ObjectId> objects;
  for (int step = 0; federate.Step(); ++step) {
    for (int n = place; n < kEntities; n += kMovers) {
      const double x = Wander(2 * n, step);
      const double y = Wander(2 * n + 1, step);
      const lrd::Region here = {{"x", x}, {"y", y}};
      std::vector<lrd::Field> fields = {{"x", x}, {"y", y}};
      if (regions) fields.emplace_back(here);
      if (step > 0) {
        federate.Update(objects[n], fields);
      } else {
        objects[n] = federate.Register(entity, std::to_string(n), fields);
      }
    }
  }
}

void Watch(lrd::Federate& federate, int place, bool regions) {
  using Position = std::pair<double, double>;
  std::map<lrd::ObjectId, int> numbers;
  std::map<int, Position> known;
  int entries = 0;
  const auto see = [&](const lrd::Message& m) {
    if (m.kind == lrd::Message::Kind::kDiscover) {
      numbers[m.object] = std::stoi(std::string(m.object_name));
      ++entries;
    }
    known[numbers.at(m.object)] = {m.Get<double>("x"), m.Get<double>("y")};
  };
  const auto forget = [&](const lrd::Message& m) {
    known.erase(numbers.extract(m.object).mapped());
  };
  regions ? federate.Subscribe("Entity", Square(place, 0), see, forget)
          : federate.Subscribe("Entity", [](const lrd::Message&) {});

  federate.Start();
  const double before = BytesReceived();
  int wrong = 0;
  for (int step = 0; federate.Step(); ++step) {
    if (!regions) continue;
    // Positions take one step to arrive, and a move of the region two to show.
    const lrd::Region square = Square(place, std::max(step - 2, 0));
    const lrd::Region::Box box = square.boxes().at(0);
    std::map<int, Position> expected;
    for (int n = 0; n < kEntities && step > 0; ++n) {
      const double x = Wander(2 * n, step - 1);
      const double y = Wander(2 * n + 1, step - 1);
      if (x >= box[0].lower && x <= box[0].upper && y >= box[1].lower && y <= box[1].upper)
        expected[n] = {x, y};
    }
    wrong += known == expected ? 0 : 1;
    federate.MoveRegion("Entity", Square(place, step));
  }
  federate.Report("wrong", wrong);
  federate.Report("entries", entries);
  federate.Report("bytes", BytesReceived() - before);
}

}  // namespace

int main() {
  lrd::Federate federate(std::chrono::seconds(1));
  const int place = federate.Parameter<int>("place");
  (place < kMovers ? Move : Watch)(federate, place, federate.Parameter<bool>("regions"));
}
