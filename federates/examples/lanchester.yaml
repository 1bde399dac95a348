# The square law says that red wins, with sqrt(300^2 - 2 * 150^2) = 212.1 survivors.
name: lanchester
federates:
  - {name: red, run: [./lanchester], params: {units: 300, rate: 0.01, duels: 100}}
  - {name: blue, run: [./lanchester], params: {units: 150, rate: 0.02, duels: 100}}
