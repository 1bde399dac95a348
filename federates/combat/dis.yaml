# How the combat case looks in a DIS exercise. The place and the types are only examples.
direction: out
origin: {latitude: 36.6, longitude: -121.9}
classes:
  Aircraft: {type: 1.2.0.2, force: opposing, unit: km, altitude_m: 3000}  # A strike aircraft.
  Missile: {type: 2.1.0.1, force: friendly, unit: km, altitude_m: 3000}   # A guided anti-air munition.
