load("//tools:python.bzl", "lrd_extension", "lrd_python_test", "lrd_stubs")

package(default_visibility = [
    "//federates/gateway:__pkg__",
    "//tools:above_products",
])

exports_files([
    "cars.xml",
    "lrd_command.py",
])

SOURCES = glob([
    "*.cc",
    "*.h",
])

# For Python 3.12 and later.
lrd_extension(
    name = "lrd/_core.abi3.so",
    srcs = SOURCES,
    nanobind = "@lrd_nanobind",
)

# Earlier ones have no stable ABI that nanobind can use. Only `./dev package` installs their headers.
[lrd_extension(
    name = "lrd/_core.cpython-%s-x86_64-linux-gnu.so" % version,
    srcs = SOURCES,
    nanobind = "@lrd_nanobind_%s//:lrd_nanobind" % version,
    tags = ["manual"],
) for version in [
    "310",
    "311",
]]

lrd_stubs(
    name = "package",
    srcs = glob(["lrd/*.py"]) + ["lrd/py.typed"],
    extension = "lrd/_core.abi3.so",
)

lrd_python_test(
    name = "sdk_test",
    data = [":package"],
)

lrd_python_test(
    name = "hla_test",
    data = [
        "cars.xml",
        ":package",
    ],
)
