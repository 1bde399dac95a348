"""The IEEE 1516e RTI that is installed under $LRD_RTI, for the combat case's HLA federates."""

# Whatever depends on this is skipped by `bazel build //...`.
_ABSENT = """cc_library(
    name = "rti1516e",
    target_compatible_with = [":LRD_RTI_is_set"],
    visibility = ["//visibility:public"],
)

constraint_setting(name = "setting")

constraint_value(name = "LRD_RTI_is_set", constraint_setting = ":setting")
"""

_PRESENT = """cc_library(
    name = "rti1516e",
    hdrs = glob(["include/**/*.h"]),
    includes = ["include"],
    linkopts = %r,
    visibility = ["//visibility:public"],
)
"""

def _find(ctx, prefix, folders, name):
    for folder in folders:
        if ctx.path("%s/%s/%s" % (prefix, folder, name)).exists:
            return "%s/%s" % (prefix, folder)
    fail("LRD_RTI is %s, which has no %s in %s" % (prefix, name, " or ".join(folders)))

def _rti_impl(ctx):
    prefix = ctx.os.environ.get("LRD_RTI")
    if not prefix:
        ctx.file("BUILD", _ABSENT)
        return
    if not prefix.startswith("/"):
        fail("LRD_RTI must be an absolute path, and is " + prefix)
    headers = _find(ctx, prefix, ["include/rti1516e", "include"], "RTI/RTI1516.h")
    libraries = _find(ctx, prefix, ["lib", "lib64", "lib/x86_64-linux-gnu"], "librti1516e.so")
    ctx.symlink(headers + "/RTI", "include/RTI")
    ctx.file("BUILD", _PRESENT % [
        "-L" + libraries,
        "-Wl,-rpath," + libraries,
        # The standard's two libraries call each other.
        "-Wl,--push-state,--no-as-needed,-lrti1516e,-lfedtime1516e,--pop-state",
        # They may need the host's C library, which is newer than the toolchain's.
        "-Wl,--allow-shlib-undefined",
    ])

rti_repository = repository_rule(_rti_impl, environ = ["LRD_RTI"])
