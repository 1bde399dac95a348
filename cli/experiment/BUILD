load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = ["//tools:above_products"])

lrd_library(
    name = "design",
    deps = [
        "//net:crypto",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "experiment",
    deps = [
        ":report",
        ":template",
        "//cli:cluster",
        "//cli:console",
        "//cli:federation_file",
        "//cli:summary",
        "//net:status",
        "//proto:client",
        "//proto:groups",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "journal",
    deps = [
        ":design",
        "//cli:csv",
        "//cli:json",
        "//net:descriptor",
        "//net:files",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "report",
    deps = [
        ":design",
        ":journal",
        ":statistics",
        "//cli:console",
        "//cli:json",
        "//cli:runner",
        "//cli:summary",
        "//services:models",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "statistics",
)

lrd_test(
    name = "experiment_test",
    deps = [
        ":design",
        ":journal",
        ":statistics",
        "//cli:csv",
        "//net:files",
    ],
)

lrd_library(
    name = "template",
    deps = [
        ":design",
        "//cli:federation_file",
        "//cli:json",
        "//net:crypto",
        "//net:status",
        "@lrd_env//:absl",
        "@lrd_env//:protobuf",
    ],
)
