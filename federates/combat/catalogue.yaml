# What `lrd node --catalogue` offers, so that combat_on_nodes.yaml can run.
slots: 8                  # These models are light, so a node takes more of them than it has cores.
models:
  - name: attackers
    version: "1"
    command: [./attackers]
    params: {scenario: file}
  - name: radar
    version: "1"
    command: [./radar]
    params: {scenario: file}
  - name: command-post
    version: "1"
    command: [./command_post]
    params: {scenario: file}
  - name: sam-battery
    version: "1"
    command: [./battery]
    params: {scenario: file}
  - name: umpire
    version: "1"
    command: [./umpire]
    params: {scenario: file}
