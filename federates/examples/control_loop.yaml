name: control-loop
until: 5s
federates:
  - {name: plant, run: [./control_loop, plant]}
  - {name: controller, run: [./control_loop, controller]}
