#ifndef LRD_TESTS_SIM_RANDOM_H_
#define LRD_TESTS_SIM_RANDOM_H_

#include <cstdint>
#include <initializer_list>

#include "net/time.h"

namespace lrd::sim {

// Seeded choices that are the same with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // Makes all later choices depend on `value`.
  void Stir(uint64_t value) { state_ = Next() ^ value; }

  // SplitMix64.
  uint64_t Next() {
    uint64_t x = state_ += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  }
  int Below(int64_t count) { return static_cast<int>(Next() % count); }
  bool Percent(int chance) { return Below(100) < chance; }
  Duration UpTo(Duration most) { return Duration(Next() % (most.count() + 1)); }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

 private:
  uint64_t state_;
};

}  // namespace lrd::sim

#endif  // LRD_TESTS_SIM_RANDOM_H_
