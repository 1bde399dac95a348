"""The external repositories of LRD, all made on the spot so that a build needs no network."""

# Target name -> pkg-config packages.
_LIBRARIES = {
    "absl": [
        "absl_check",
        "absl_cleanup",
        "absl_flat_hash_map",
        "absl_flat_hash_set",
        "absl_log",
        "absl_log_initialize",
        "absl_statusor",
        "absl_str_format",
        "absl_strings",
        "absl_time",
    ],
    "cli11": [],
    "crypto": ["libcrypto"],
    "grpc": ["grpc++"],
    "gtest": ["gmock", "gtest_main"],
    "json": [],
    "prometheus": ["prometheus-cpp-pull"],
    "protobuf": ["protobuf"],
    "sqlite": ["sqlite3"],
    "yaml": ["yaml-cpp"],
    "zeromq": ["libzmq"],
}

# The loader searches libraries in the order of the link, and most symbols are in these. Before
# abseil's eighty, they shorten the time that a federate takes to start. Unused ones are dropped.
_BUSIEST = ["-lgrpc", "-lprotobuf", "-lstdc++", "-lc", "-lgrpc++", "-lcrypto"]

_TOOLS = ["clang-tidy", "etcd", "grpc_cpp_plugin", "protoc"]

def _library(name, linkopts):
    return "cc_library(name = %r, linkopts = %r)" % (name, linkopts)

def _environment_impl(ctx):
    prefix = ctx.os.environ.get("LRD_ENV")
    if not prefix:
        fail("LRD_ENV is not set. Run Bazel as `./dev bazel ...`, which installs the libraries.")
    search = ["-L%s/lib" % prefix, "-Wl,-rpath,%s/lib" % prefix]
    lines = ['package(default_visibility = ["//visibility:public"])', "exports_files(%r)" % _TOOLS]

    # The environment's compiler already searches the environment's headers.
    for name, packages in _LIBRARIES.items():
        flags = []
        if packages:
            result = ctx.execute(
                [prefix + "/bin/pkg-config", "--libs-only-l"] + packages,
                environment = {"PKG_CONFIG_PATH": prefix + "/lib/pkgconfig"},
            )
            if result.return_code:
                fail(result.stderr)
            flags = search + _BUSIEST + [flag for flag in result.stdout.strip().split(" ") if flag]
        lines.append(_library(name, flags))

    # Nothing calls into this library: it registers itself when loaded.
    reflection = ["-Wl,--push-state,--no-as-needed,-lgrpc++_reflection,--pop-state"]
    lines.append(_library("grpc_reflection", search + reflection))
    for tool in _TOOLS:
        ctx.symlink("%s/bin/%s" % (prefix, tool), tool)
    ctx.file("BUILD", "\n".join(lines))
    ctx.file("prefix.bzl", "PREFIX = %r\n" % prefix)

_environment = repository_rule(_environment_impl, environ = ["LRD_ENV"])

def _stand_in_impl(ctx):
    for path, text in ctx.attr.files.items():
        ctx.file(path, text)
        ctx.file(path.rpartition("/")[0] + "/BUILD" if "/" in path else "BUILD", "")

_stand_in = repository_rule(_stand_in_impl, attrs = {"files": attr.string_dict()})

def _forward(rules):
    return "".join(["def %s(**kwargs):\n    native.%s(**kwargs)\n" % (r, r) for r in rules])

# Bazel's built-in rules load these repositories, and would download them.
_STAND_INS = {
    "bazel_skylib": {"bzl_library.bzl": "def bzl_library(**kwargs):\n    pass\n"},
    "rules_cc": {"cc/defs.bzl": _forward(["cc_library", "cc_toolchain", "cc_toolchain_suite"])},
    "rules_python": {"python/defs.bzl": _forward(["py_binary", "py_library", "py_test"])},
}

# buildifier: disable=unnamed-macro
def lrd_repositories():
    """Defines @env, and stand-ins for the rule sets that the workspace does not have."""
    _environment(name = "env")
    for name, files in _STAND_INS.items():
        if not native.existing_rule(name):
            _stand_in(name = name, files = files)
