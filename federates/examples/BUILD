load("//tools:rules.bzl", "lrd_binary", "lrd_copies")

package(default_visibility = ["//tools:above_products"])

exports_files(glob(["hello.*c"]))

filegroup(
    name = "examples",
    srcs = [
        ":files",
        ":hello",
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
