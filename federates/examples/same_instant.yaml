# The loop of control_loop.yaml, with no delay between the measurement and the command.
name: same-instant
until: 5s
federates:
  - {name: plant, run: [./control_loop, plant, same-instant]}
  - {name: controller, run: [./control_loop, controller, same-instant]}
