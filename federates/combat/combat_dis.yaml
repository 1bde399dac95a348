# The raid of combat.yaml in real time, with a bridge through which DIS viewers can watch it.
name: air-defence
until: 600s
rate: 1
fom: [air_defence.xml]
federates:
  - name: attackers
    run: [./attackers]
    params: {scenario: scenario.yaml}
  - name: radar
    run: [./radar]
    count: 2
    params: {scenario: scenario.yaml}
  - name: command-post
    run: [./command_post]
    params: {scenario: scenario.yaml}
  - name: battery
    run: [./battery]
    count: 3
    params: {scenario: scenario.yaml}
  - name: umpire
    run: [./umpire]
    params: {scenario: scenario.yaml}
  - name: dis
    run: [lrd, dis, dis.yaml]
    observer: true
