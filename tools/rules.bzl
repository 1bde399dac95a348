"""C++ and protobuf rules with LRD's warnings and conventions."""

_WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wno-missing-field-initializers"]

# Optimizing test bodies takes longer than running them.
_TEST_COPTS = _WARNINGS + ["-Og"]

def _copts(own):
    # Another workspace has not read our .bazelrc, and has a compiler with other warnings.
    return own if native.repository_name() == "@" else ["-std=c++20", "-O2", "-DNDEBUG", "-w"]

def _default_files(name, kwargs):
    if "srcs" not in kwargs:
        kwargs["srcs"] = native.glob([name + ".cc"], allow_empty = True)

def lrd_library(name, **kwargs):
    """A library; its files default to NAME.h and NAME.cc."""
    _default_files(name, kwargs)
    kwargs.setdefault("hdrs", [name + ".h"])
    native.cc_library(name = name, copts = _copts(_WARNINGS), **kwargs)

def lrd_binary(name, **kwargs):
    """A program; its source defaults to NAME.cc."""
    _default_files(name, kwargs)
    native.cc_binary(name = name, copts = _copts(_WARNINGS), **kwargs)

def lrd_test(name, deps, size = "small", **kwargs):
    """A GoogleTest program; its source defaults to NAME.cc."""
    _default_files(name, kwargs)
    native.cc_test(name = name, copts = _TEST_COPTS, deps = deps + ["@lrd_env//:gtest"], size = size, **kwargs)

def lrd_integration_test(name, deps, data = [], hosts = 4, **kwargs):
    """A GoogleTest program that runs with the lrd command and test hosts at hand.

    Args:
      name: The test; its source is NAME.cc.
      deps: As for cc_test.
      data: As for cc_test.
      hosts: How many.
      **kwargs: For the test rule.
    """
    program = name + "_program"
    native.cc_binary(
        name = program,
        srcs = [name + ".cc"],
        copts = _TEST_COPTS,
        deps = deps + ["@lrd_env//:gtest"],
    )
    native.sh_test(
        name = name,
        srcs = ["//tools:hosts.sh"],
        args = ["run", str(hosts), "$(location %s)" % program],
        data = data + [program, "//cli:lrd"],
        **kwargs
    )

def lrd_fuzzer(name, deps):
    """A libFuzzer target, NAME.cc. It is always compiled, and linked only under --config=fuzz."""
    lrd_library(name + "_entry", srcs = [name + ".cc"], hdrs = [], deps = deps, alwayslink = True)
    native.cc_binary(name = name, deps = [name + "_entry"], tags = ["manual"])

def _generate(name, proto, suffix, flags, deps):
    stem = proto.removesuffix(".proto") + suffix
    root = Label("//:BUILD").workspace_root or "."
    native.genrule(
        name = name + "_sources",
        srcs = native.glob(["*.proto"]),
        outs = [stem + ".h", stem + ".cc"],
        cmd = "$(location @lrd_env//:protoc) -I%s %s=$(GENDIR)/%s $(location %s)" % (root, flags, root, proto),
        tools = ["@lrd_env//:grpc_cpp_plugin", "@lrd_env//:protoc"],
    )
    native.cc_library(
        name = name,
        srcs = [stem + ".cc"],
        hdrs = [stem + ".h"],
        # These run a few times a second at most, and compile much faster so.
        copts = _copts([]) + ["-O1", "-w"],
        deps = deps,
    )

def lrd_proto(name, deps = [], service = True):
    """Compiles NAME.proto into NAME_proto (messages) and NAME_grpc (stubs).

    Args:
      name: The file, without its ending.
      deps: The NAME_proto targets of the files that it imports.
      service: Whether the file defines a service.
    """
    proto = name + ".proto"
    _generate(name + "_proto", proto, ".pb", "--cpp_out", deps + ["@lrd_env//:protobuf"])
    if service:
        plugin = "--plugin=protoc-gen-grpc=$(location @lrd_env//:grpc_cpp_plugin) --grpc_out"
        _generate(name + "_grpc", proto, ".grpc.pb", plugin, [name + "_proto", "@lrd_env//:grpc"])

def _copies_impl(ctx):
    copies = []
    for source in ctx.files.srcs:
        copy = ctx.actions.declare_file(source.owner.name)
        ctx.actions.expand_template(template = source, output = copy)
        copies.append(copy)
    return [DefaultInfo(files = depset(copies), runfiles = ctx.runfiles(copies))]

lrd_copies = rule(
    _copies_impl,
    doc = "Copies files into bazel-bin, beside the programs that they name.",
    attrs = {"srcs": attr.label_list(allow_files = True)},
)
