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
    "http": [],
    "json": [],
    "prometheus": ["prometheus-cpp-pull"],
    "protobuf": ["protobuf"],
    "sqlite": ["sqlite3"],
    "xml": ["pugixml"],
    "yaml": ["yaml-cpp"],
    "zeromq": ["libzmq"],
}

# The loader searches libraries in the order of the link, and most symbols are in these. Before
# abseil's eighty, they shorten the time that a federate takes to start. Unused ones are dropped.
_BUSIEST = ["-lgrpc", "-lprotobuf", "-lstdc++", "-lc", "-lgrpc++", "-lcrypto"]

_TOOLS = ["clang-tidy", "etcd", "grpc_cpp_plugin", "protoc"]

# What LRD includes from the environment. Its own compiler finds these by itself.
_HEADERS = ["CLI", "absl", "google", "grpc", "grpcpp", "httplib.h", "nlohmann", "openssl", "prometheus", "pugiconfig.hpp", "pugixml.hpp", "sqlite3.h", "utf8_range.h", "utf8_validity.h", "yaml-cpp"]

def _library(name, linkopts):
    return "cc_library(name = %r, linkopts = %r, deps = [':headers'])" % (name, linkopts)

def _prefix(ctx):
    prefix = ctx.os.environ.get("LRD_ENV")
    if prefix:
        return prefix
    ctx.report_progress("Installing LRD's libraries")
    result = ctx.execute([ctx.path(Label("//:dev")), "prefix"], timeout = 3600)
    if result.return_code:
        fail(result.stderr)
    return result.stdout.strip()

def _environment_impl(ctx):
    prefix = _prefix(ctx)
    search = ["-L%s/lib" % prefix, "-Wl,-rpath,%s/lib" % prefix]
    lines = ['package(default_visibility = ["//visibility:public"])', "exports_files(%r)" % _TOOLS]
    if ctx.os.environ.get("CC", "").startswith(prefix):
        lines.append("cc_library(name = 'headers')")
    else:
        for header in _HEADERS:
            ctx.symlink("%s/include/%s" % (prefix, header), "include/" + header)
        lines.append("cc_library(name = 'headers', textual_hdrs = glob(['include/**']), includes = ['include'])")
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

_environment = repository_rule(_environment_impl, environ = ["CC", "LRD_ENV"])

_NANOBIND = """cc_library(
    name = "lrd_nanobind",
    srcs = ["nanobind/src/nb_combined.cpp"],
    textual_hdrs = glob(["nanobind/ext/**", "nanobind/include/**", "nanobind/src/*", "python/**"]),
    includes = ["nanobind/ext/robin_map/include", "nanobind/include", "python"],
    copts = ["-fno-strict-aliasing", "-ffunction-sections", "-w"],
    defines = %r,
    visibility = ["//visibility:public"],
)
"""

def _nanobind_impl(ctx):
    prefix = _prefix(ctx)
    ctx.symlink(prefix + "/lib/python3.12/site-packages/nanobind", "nanobind")
    ctx.symlink("%s/%s" % (prefix, ctx.attr.headers), "python")

    # The domain keeps its types apart from those of other modules on nanobind.
    ctx.file("BUILD", _NANOBIND % (ctx.attr.defines + ["NB_DOMAIN=lrd"]))

_nanobind = repository_rule(
    _nanobind_impl,
    attrs = {"defines": attr.string_list(), "headers": attr.string()},
    environ = ["LRD_ENV"],
)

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
    """Defines LRD's libraries, and stand-ins for the rule sets that the workspace does not have."""
    _environment(name = "lrd_env")
    _nanobind(name = "lrd_nanobind", headers = "include/python3.12", defines = ["Py_LIMITED_API=0x030C0000"])
    for version in ["3.10", "3.11"]:
        _nanobind(name = "lrd_nanobind_" + version.replace(".", ""), headers = "python-%s/include/python%s" % (version, version))
    for name, files in _STAND_INS.items():
        if not native.existing_rule(name):
            _stand_in(name = name, files = files)
