load("//tools:rules.bzl", "lrd_binary", "lrd_copies", "lrd_library")

package(default_visibility = ["//tools:above_products"])

exports_files(glob(["hello.*c"]))

filegroup(
    name = "examples",
    srcs = [
        ":control_loop",
        ":files",
        ":hello",
        ":lanchester",
    ],
)

lrd_copies(
    name = "files",
    srcs = glob(["*.yaml"]),
)

lrd_binary(
    name = "hello",
    deps = ["//federates/sdk"],
)

lrd_library(
    name = "spring",
)

lrd_binary(
    name = "control_loop",
    deps = [
        ":spring",
        "//federates/sdk",
    ],
)

lrd_binary(
    name = "lanchester",
    deps = ["//federates/sdk"],
)
