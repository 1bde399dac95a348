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
        "//model:text",
        "//model:yaml",
        "//net:status",
        "//proto:task_group_proto",
        "//services:input_files",
        "//services/node:command",
        "@env//:absl",
    ],
)

lrd_library(
    name = "runner",
    deps = [
        ":cluster",
        ":console",
        ":federation_file",
        ":follower",
        ":progress",
        "//net:crypto",
        "//net:signals",
        "//net:status",
        "//net:waker",
        "//proto:client",
        "//proto:data_proto",
        "//proto:task_group_proto",
        "//proto:time_proto",
        "//services/node:reporter",
        "//services/node:supervisor",
        "@env//:absl",
    ],
)

lrd_library(
    name = "status",
    deps = [
        ":cluster",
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
        ":listings",
        ":progress",
        ":runner",
        "//model:text",
        "//net:crypto",
        "@env//:absl",
    ],
)

lrd_binary(
    name = "lrd",
    deps = [
        ":bench_federate",
        ":daemons",
        ":doctor",
        ":flags",
        ":listings",
        ":pace",
        ":progress",
        ":runner",
        ":status",
        ":summary",
        "//cli/experiment:design",
        "//model:text",
        "//net:status",
        "//proto:client",
        "@env//:absl",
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
        ":cluster",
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

lrd_library(
    name = "cluster",
    deps = [
        "//net:address",
        "//net:credential",
        "//net:discovery",
        "//net:files",
        "//net:status",
        "//proto:client",
        "//proto:task_group_proto",
        "//services:server",
        "@env//:absl",
    ],
)

lrd_library(
    name = "daemons",
    deps = [
        ":doctor",
        ":flags",
        "//net:files",
        "//net:signals",
        "//net:status",
        "//net:waker",
        "//services:server",
        "//services/node",
        "@env//:absl",
    ],
)

lrd_library(
    name = "doctor",
    deps = [
        ":cluster",
        ":json",
        ":listings",
        ":runner",
        ":summary",
        "//federates/sdk",
        "//model:text",
        "//net:status",
        "//net:udp_socket",
        "//proto:client",
        "//services/node:catalogue",
        "@env//:absl",
    ],
)

lrd_library(
    name = "flags",
    deps = [
        ":bench",
        ":cluster",
        "//cli/experiment",
        "//services/node:catalogue",
        "@env//:absl",
        "@env//:cli11",
    ],
)

lrd_library(
    name = "follower",
    deps = [
        "//proto:client",
        "//proto:task_group_proto",
        "//proto:time_proto",
        "@env//:absl",
    ],
)

lrd_library(
    name = "listings",
    deps = [
        ":cluster",
        ":console",
        ":json",
        ":progress",
        "//model:text",
        "//net:status",
        "//proto:client",
        "//proto:node_proto",
        "//services:models",
        "@env//:absl",
    ],
)
