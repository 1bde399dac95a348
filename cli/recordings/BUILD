load("//tools:rules.bzl", "lrd_library")

package(default_visibility = ["//tools:above_products"])

lrd_library(
    name = "diff",
    deps = [
        ":events",
        "//model:tag",
        "//model:text",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "events",
    deps = [
        "//cli:json",
        "//federates/recorder:recording",
        "//federates/recorder:values_json",
        "//model:text",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "export",
    deps = [
        ":events",
        "//cli:csv",
        "//model:text",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "recorded_run",
    deps = [
        "//cli:runner",
        "//federates/recorder",
        "//net:status",
        "//proto:client",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "replay",
    deps = [
        ":diff",
        ":events",
        "//cli:federation_file",
        "//cli:runner",
        "//cli:summary",
        "//federates/recorder:stand_in",
        "//model:text",
        "//net:files",
        "//net:status",
        "@lrd_env//:absl",
    ],
)
