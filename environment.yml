# The toolchain and libraries that ./dev installs. Pinned, so that every machine builds alike.
name: lrd
channels:
  - conda-forge
  - nodefaults
dependencies:
  - bazel=7.7.1
  - openjdk=21
  - gxx=14
  - pkg-config=0.29
  - libgrpc=1.78
  - libprotobuf=6.33
  - libabseil=20260107
  - zlib=1
  - openssl=3
  - libsqlite=3
  - yaml-cpp=0.8
  - cli11=2
  - nlohmann_json=3
  - gtest=1.17
  - gmock=1.17
  - clang-tools=22
  - clangxx=22
  - compiler-rt=22
  - lld=22
  - buildifier=8
  - shellcheck=0.11
  - python=3.12
  - ruff=0.16
  - mypy=1.20
  - zeromq=4.3
  - etcd=3.4
  - prometheus-cpp=1.3
  - nanobind=2.12
  - numpy=2
  - grpcio=1.78
  - pytest=9
  - patchelf=0.19
