load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = ["//tools:above_products"])

lrd_library(
    name = "design",
    deps = [
        "//net:crypto",
        "//net:status",
        "@env//:absl",
    ],
)

lrd_library(
    name = "experiment",
    deps = [
        ":report",
        "//cli:cluster",
        "//cli:console",
        "//cli:federation_file",
        "//cli:summary",
        "//net:crypto",
        "//net:status",
        "//proto:client",
        "@env//:absl",
        "@env//:protobuf",
    ],
)

lrd_library(
    name = "journal",
    deps = [
        ":design",
        "//cli:json",
        "//net:descriptor",
        "//net:files",
        "//net:status",
        "@env//:absl",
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
        "@env//:absl",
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
        "//net:files",
    ],
)
