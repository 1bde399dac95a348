load("//tools:rules.bzl", "lrd_library")

package(default_visibility = ["//tools:above_products"])

lrd_library(name = "format")

lrd_library(
    name = "recorder",
    deps = [
        ":writer",
        "//federates/sdk",
        "//net:status",
        "//proto:task_group_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "recording",
    deps = [
        ":format",
        "//federates/sdk",
        "//federates/sdk:call",
        "//federates/sdk:schema",
        "//model:fom_file",
        "//net:bytes",
        "//net:files",
        "//net:sqlite",
        "//net:status",
        "//proto:task_group_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "stand_in",
    deps = [
        ":recording",
        "//federates/sdk",
        "//federates/sdk:errors",
        "//federates/sdk/core:records",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "values_json",
    deps = [
        "//federates/sdk",
        "//model:text",
        "@lrd_env//:absl",
        "@lrd_env//:json",
    ],
)

lrd_library(
    name = "writer",
    deps = [
        ":format",
        ":recording",
        "//federates/sdk:call",
        "//model:fom_file",
        "//net:descriptor",
        "//net:sqlite",
        "//net:status",
        "//proto:task_group_proto",
        "@lrd_env//:absl",
    ],
)
