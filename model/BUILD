load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = ["//tools:above_protocols"])

lrd_library(
    name = "tag",
    deps = [
        ":text",
        "//net:time",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "text",
    deps = [
        "//net:time",
        "@lrd_env//:absl",
        "@lrd_env//:protobuf",
    ],
)

lrd_test(
    name = "tag_test",
    deps = [":tag"],
)

lrd_test(
    name = "text_test",
    deps = [":text"],
)

lrd_library(
    name = "yaml",
    deps = [
        ":text",
        "//net:files",
        "//net:status",
        "//net:time",
        "@lrd_env//:absl",
        "@lrd_env//:yaml",
    ],
)
