name: hello
until: 3s
federates:
  - {name: slow, run: [./hello], params: {speed: 10}}
  - {name: fast, run: [./hello], params: {speed: 30}}
