// A mass on a spring, and a controller that drives it to position 1. Nothing here knows of LRD.

#ifndef LRD_FEDERATES_EXAMPLES_SPRING_H_
#define LRD_FEDERATES_EXAMPLES_SPRING_H_

namespace control_loop {

inline constexpr int kPlantHertz = 60;
inline constexpr int kControllerHertz = 20;

struct Plant {
  void Step(double force) {
    velocity += (force - 2 * position - 3 * velocity) / kPlantHertz;
    position += velocity / kPlantHertz;
  }

  double position = 0;
  double velocity = 0;
};

struct Controller {
  // Returns the force.
  double Step(double position) {
    integral += (1 - position) / kControllerHertz;
    return 6 * (1 - position) + 4 * integral;
  }

  double integral = 0;
};

}  // namespace control_loop

#endif  // LRD_FEDERATES_EXAMPLES_SPRING_H_
