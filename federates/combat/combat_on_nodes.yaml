# The raid of combat.yaml, on whichever nodes offer the models of catalogue.yaml.
name: air-defence
until: 600s
fom: [air_defence.xml]
files: [scenario.yaml]
federates:
  - name: attackers
    model: attackers
    params: {scenario: scenario.yaml}
  - name: radar
    model: radar
    count: 2
    params: {scenario: scenario.yaml}
  - name: command-post
    model: command-post
    params: {scenario: scenario.yaml}
  - name: battery
    model: sam-battery
    count: 3
    params: {scenario: scenario.yaml}
  - name: umpire
    model: umpire
    params: {scenario: scenario.yaml}
