# A raid against an air defence. scenario.yaml says who is where; this file says which programs run.
name: air-defence
until: 600s
fom: [air_defence.xml]
federates:
  - name: attackers
    run: [./attackers]
    params: {scenario: scenario.yaml}
  - name: radar
    run: [./radar]
    count: 2              # The scenario's sites are dealt out among the copies.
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
