# The ground is flat, and positions are [east, north] in km. Every figure is invented.

# Each aircraft follows its wave's waypoints, and strikes at the last one. Aircraft take off
# `spacing` apart, and fly up to `spread_km` to the side of every waypoint but the last.
waves:
  - name: north
    aircraft: 80
    start: 0s
    spacing: 1s
    speed_mps: 300
    spread_km: 10
    waypoints: [[-30, 115], [-10, 50], [0, 0]]
  - name: east
    aircraft: 80
    start: 30s
    spacing: 1s
    speed_mps: 280
    spread_km: 12
    waypoints: [[110, 30], [55, -10], [0, 0]]
  - name: fast
    aircraft: 80
    start: 180s
    spacing: 500ms
    speed_mps: 650
    spread_km: 6
    waypoints: [[85, 100], [30, 45], [0, 0]]

# A radar looks once every `scan`. It finds an aircraft at half its range with the probability
# given, a nearer one more surely, and none beyond its range.
radars:
  - {name: hill, position: [0, 25], range_km: 110, scan: 5s, detection_probability: 0.9}
  - {name: coast, position: [35, 0], range_km: 90, scan: 4s, detection_probability: 0.85}

# A battery guides up to `channels` missiles at once. One that reaches its target destroys it with
# the probability given.
batteries:
  - {name: alpha, position: [-10, 25], range_km: 45, missiles: 60, channels: 8, missile_speed_mps: 1100, kill_probability: 0.7}
  - {name: bravo, position: [12, 25], range_km: 45, missiles: 60, channels: 8, missile_speed_mps: 1100, kill_probability: 0.7}
  - {name: charlie, position: [28, 5], range_km: 45, missiles: 60, channels: 8, missile_speed_mps: 1100, kill_probability: 0.7}
  - {name: delta, position: [22, -12], range_km: 45, missiles: 60, channels: 8, missile_speed_mps: 1100, kill_probability: 0.7}
  - {name: echo, position: [0, 4], range_km: 20, missiles: 40, channels: 6, missile_speed_mps: 900, kill_probability: 0.8}
  - {name: foxtrot, position: [4, 0], range_km: 20, missiles: 40, channels: 6, missile_speed_mps: 900, kill_probability: 0.8}
