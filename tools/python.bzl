"""Rules for the Python package and its tests."""

load("@lrd_env//:prefix.bzl", "PREFIX")
load(":rules.bzl", "lrd_binary", "lrd_copies")

def lrd_extension(name, nanobind, **kwargs):
    """An extension module on the public SDK, which it takes from liblrd.so."""
    lrd_binary(
        name = name,
        deps = [nanobind, "//federates/sdk:shared"],
        linkopts = ["-Wl,--gc-sections"],
        linkshared = True,
        **kwargs
    )

def lrd_stubs(name, srcs, extension):
    """A package as it can be imported from bazel-bin.

    Args:
      name: For all of its files.
      srcs: Those that are copied.
      extension: The module whose stubs are generated.
    """
    stubs = extension.partition(".")[0] + ".pyi"
    native.genrule(
        name = name + "_stubs",
        srcs = [extension, "//federates/sdk:kit/lib/liblrd.so"],
        outs = [stubs],
        cmd = " ".join([
            "PYTHONPATH=$$(dirname $(location %s))" % extension,
            "LD_LIBRARY_PATH=$(BINDIR)/federates/sdk/kit/lib",
            "%s/bin/python -B -m nanobind.stubgen -q -m _core -o $@" % PREFIX,
        ]),
    )
    lrd_copies(name = name + "_sources", srcs = srcs)
    native.filegroup(name = name, srcs = [name + "_sources", extension, stubs], data = [extension])

def lrd_python_test(name, data = [], **kwargs):
    """Runs pytest on NAME.py, with the lrd command and two test hosts at hand."""
    native.sh_test(
        name = name,
        srcs = ["//tools:hosts.sh"],
        args = ["run", "2", PREFIX + "/bin/python", "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-o", "faulthandler_timeout=60", "$(location %s.py)" % name],
        data = data + [name + ".py", "//cli:lrd", "//:conftest.py"],
        env = {"PYTHONPATH": "federates/python:federates/examples"},
        # The interpreter is not built with the sanitizers.
        tags = ["no-sanitizer"],
        **kwargs
    )
