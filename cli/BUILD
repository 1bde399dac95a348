load("//tools:rules.bzl", "lrd_binary", "lrd_library", "lrd_test")

package(default_visibility = ["//tools:above_products"])

lrd_library(
    name = "bench",
    deps = [
        ":json",
        ":runner",
        "//model:text",
        "//net:status",
        "@env//:absl",
    ],
)

lrd_library(
    name = "bench_federate",
    deps = [
        ":bench_clock",
        ":bench_traffic",
        "//federates/sdk",
        "//net:files",
        "@env//:absl",
    ],
)

lrd_library(
    name = "console",
    deps = [
        "//net:time",
        "@env//:absl",
    ],
)

lrd_library(
    name = "federation_file",
    deps = [
        ":supervisor",
        "//model:text",
        "//model:yaml",
        "//net:files",
        "//net:status",
        "//proto:task_group_proto",
        "@env//:absl",
    ],
)

lrd_library(
    name = "runner",
    deps = [
        ":console",
        ":federation_file",
        ":progress",
        ":signals",
        "//model:text",
        "//net:crypto",
        "//net:files",
        "//net:status",
        "//net:waker",
        "//proto:client",
        "//proto:data_proto",
        "//proto:task_group_proto",
        "//proto:time_proto",
        "//services:server",
        "@env//:absl",
    ],
)

lrd_library(
    name = "signals",
    deps = [
        "//net:descriptor",
        "@env//:absl",
    ],
)

lrd_library(
    name = "status",
    deps = [
        ":console",
        ":pace",
        ":progress",
        ":summary",
        "//model:text",
        "//net:status",
        "//proto:client",
        "@env//:absl",
    ],
)

lrd_library(
    name = "summary",
    deps = [
        ":console",
        ":json",
        ":runner",
        "//model:text",
        "//net:crypto",
        "@env//:absl",
    ],
)

lrd_library(
    name = "supervisor",
    deps = [
        "//net:descriptor",
        "//net:files",
        "@env//:absl",
    ],
)

lrd_binary(
    name = "lrd",
    deps = [
        ":bench",
        ":bench_federate",
        ":federation_file",
        ":pace",
        ":runner",
        ":signals",
        ":status",
        ":summary",
        "//model:text",
        "//net:files",
        "//net:status",
        "//net:waker",
        "//services:server",
        "@env//:absl",
        "@env//:cli11",
    ],
)

lrd_library(
    name = "progress",
    deps = [
        ":pace",
        "//model:text",
        "//proto:task_group_proto",
        "//proto:time_proto",
        "@env//:absl",
    ],
)

lrd_test(
    name = "federation_file_test",
    deps = [
        ":federation_file",
        "@env//:absl",
    ],
)

lrd_library(
    name = "bench_clock",
    deps = [
        "//clock:compounded_clock",
        "//federates/sdk",
        "//net:crypto",
        "//net:files",
        "@env//:absl",
    ],
)

lrd_library(
    name = "pace",
    deps = [
        ":json",
        "//model:text",
        "//net:status",
        "//proto:client",
        "//proto:time_proto",
        "@env//:absl",
    ],
)

lrd_library(
    name = "bench_traffic",
    deps = ["//federates/sdk"],
)

lrd_library(
    name = "json",
    deps = [
        "@env//:absl",
        "@env//:json",
    ],
)
