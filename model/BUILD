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

lrd_library(
    name = "fom_file",
    deps = [
        ":object_model",
        "//net:files",
        "//net:status",
        "@lrd_env//:absl",
        "@lrd_env//:xml",
    ],
)

lrd_library(
    name = "object_model",
    deps = [
        ":text",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "fom_file_test",
    deps = [
        ":fom_file",
        "@lrd_env//:absl",
    ],
)
