load("//tools:rules.bzl", "lrd_binary", "lrd_library", "lrd_test")

package(default_testonly = True)

lrd_library(
    name = "checkers",
    deps = [
        ":record",
        ":reference",
        ":scenario",
        ":simulation",
        ":trade_checkers",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "control_plane",
    deps = [
        ":network",
        "//services/data:router",
        "//services/registry:federation",
        "//services/task_group",
        "//services/time:timeline",
    ],
)

lrd_library(
    name = "model",
    deps = [
        ":random",
        ":scenario",
        "//model:tag",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "network",
    deps = [
        ":random",
        ":scenario",
        ":scheduler",
    ],
)

lrd_library(
    name = "player",
    deps = [
        ":model",
        ":record",
        "//federates/sdk/core:engine",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "process",
    deps = [
        ":control_plane",
        ":network",
        ":player",
        ":record",
        "//federates/sdk/core:engine",
        "//model:text",
        "//multicast:link",
        "//net:shared_memory",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "random",
    deps = ["//net:time"],
)

lrd_library(
    name = "record",
    deps = [
        ":model",
        ":scenario",
        ":trader",
        "//proto:saved_proto",
        "//proto:task_group_proto",
        "//proto:time_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "reference",
    deps = [
        ":model",
        ":scenario",
    ],
)

lrd_library(
    name = "scenario",
    deps = [
        ":random",
        "//model:text",
        "//net:time",
        "//proto:common_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "scheduler",
    deps = ["//net:time"],
)

lrd_library(
    name = "simulation",
    deps = [
        ":process",
        ":record",
        ":scenario",
    ],
)

lrd_binary(
    name = "simulate",
    deps = [
        ":checkers",
        ":scheduler",
        ":simulation",
        "@lrd_env//:absl",
        "@lrd_env//:cli11",
    ],
)

lrd_test(
    name = "simulation_test",
    size = "medium",
    deps = [
        ":checkers",
        ":simulation",
    ],
)

lrd_test(
    name = "clock_test",
    size = "medium",
    deps = [
        ":random",
        ":scheduler",
        "//clock:synchronizer",
    ],
)

lrd_library(
    name = "trade_checkers",
    deps = [
        ":record",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "trader",
    deps = [
        ":random",
        ":scenario",
        "//federates/sdk:region",
        "//federates/sdk/core:engine",
        "//federates/sdk/core:fields",
        "@lrd_env//:absl",
    ],
)
