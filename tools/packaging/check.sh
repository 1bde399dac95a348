#!/usr/bin/env bash
# Tries what is in dist/ as a user would: elsewhere, with an empty HOME, and with only the system's
# tools (g++, cmake, pkg-config, git, and python3 with venv). Run it as `./dev package --check`.
# The Bazel workspace takes the last commit, and compiles the SDK once more.
set -euo pipefail
prefix=$1
root=$(dirname "$(readlink -f "$0")")/../..
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir home

bare() { env -i HOME="$scratch/home" PATH=/usr/bin:/bin "$@"; }

# Runs a command, whose output must have the text.
expect() {
  local output
  if ! output=$(bare "${@:2}" 2>&1) || ! grep -qF -- "$1" <<<"$output"; then
    printf '%s\n' "$output" "check.sh: expected '$1' from: ${*:2}" >&2
    exit 1
  fi
}
hello="fast is at 90 m"

echo "The archive runs the combat case, and uses nothing of the toolchain."
tar -xzf "$root"/dist/lrd-*.tar.gz
mv lrd-* moved
lrd=$scratch/moved/bin/lrd
trace=$(bare "$root/bazel-bin/cli/lrd" run "$root/bazel-bin/federates/combat/combat.yaml" --trace | tail -n 1)
expect "$trace" "$lrd" run moved/share/lrd/combat/combat.yaml --trace
if bare ldd "$lrd" moved/lib/liblrd.so moved/share/lrd/combat/radar | grep -F -e "$prefix" -e 'not found'; then
  exit 1
fi

echo "A new C++ federation builds with CMake, and with pkg-config."
expect cmake "$lrd" new cpp cpp
expect "Built target" sh -c 'cd cpp && cmake -B build && cmake --build build'
expect "$hello" "$lrd" run cpp/federation.yaml
read -ra flags < <(bare env PKG_CONFIG_PATH="$scratch/moved/lib/pkgconfig" pkg-config --cflags --libs lrd)
bare g++ -std=c++17 cpp/hello.cc "${flags[@]}" -o cpp/build/hello
expect "$hello" "$lrd" run cpp/federation.yaml

for python in /usr/bin/python3 "$prefix"/python-3.10/bin/python "$prefix/bin/python"; do
  echo "The wheel runs a new federation on $("$python" --version)."
  rm -rf venv python
  bare "$python" -m venv venv
  expect "Successfully installed" venv/bin/pip install --no-index "$root"/dist/lrd-*.whl
  expect "lrd run" venv/bin/lrd new python python
  expect "$hello" venv/bin/lrd run python/federation.yaml
done

echo "It shares an interpreter with grpcio, protobuf and NumPy, and with the system's C++ runtime."
bare "$prefix/bin/python" -m venv --system-site-packages venv
cp python/hello.py hello.py
for imports in "lrd, grpc, numpy" "numpy, grpc, lrd" "ctypes; ctypes.CDLL('$(bare g++ -print-file-name=libstdc++.so.6)', ctypes.RTLD_GLOBAL)"; do
  echo "import $imports; import google.protobuf.any_pb2" | cat - hello.py >python/hello.py
  expect "$hello" venv/bin/lrd run python/federation.yaml
done

echo "A Bazel workspace that names the repository builds a federate."
mkdir workspace
cp cpp/hello.cc moved/share/lrd/examples/hello.yaml workspace
cat >workspace/WORKSPACE <<EOF
load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")
git_repository(name = "lrd", remote = "file://$root", commit = "$(git -C "$root" rev-parse HEAD)")
load("@lrd//tools:repositories.bzl", "lrd_repositories")
lrd_repositories()
EOF
echo 'cc_binary(name = "hello", srcs = ["hello.cc"], deps = ["@lrd//federates/sdk"])' >workspace/BUILD
# Bazel itself is the toolchain's, and the cache saves installing the libraries a second time.
expect "completed successfully" env -C workspace JAVA_HOME="$prefix/lib/jvm" XDG_CACHE_HOME="${prefix%/lrd/*}" \
  "$prefix/bin/bazel-real" --batch --output_user_root="$prefix/share/bazel" --output_base="$scratch/bazel" \
  build --noenable_bzlmod --cxxopt=-std=c++17 //:hello
cp workspace/bazel-bin/hello workspace
expect "$hello" "$lrd" run workspace/hello.yaml
echo "All of that worked."
