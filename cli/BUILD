load("//tools:rules.bzl", "lrd_binary", "lrd_library", "lrd_test")

package(default_visibility = ["//tools:above_products"])

lrd_library(
    name = "bench",
    deps = [
        ":json",
        "//cli/recordings:recorded_run",
        "//model:text",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "bench_federate",
    deps = [
        ":bench_clock",
        ":bench_traffic",
        "//federates/sdk",
        "//net:files",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "console",
    deps = [
        "//net:time",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "federation_file",
    deps = [
        "//model:fom_file",
        "//model:text",
        "//model:yaml",
        "//net:files",
        "//net:status",
        "//proto:task_group_proto",
        "//services:input_files",
        "//services/node:command",
        "@lrd_env//:absl",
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
        "//cli/monitor:name",
        "//model:text",
        "//net:crypto",
        "//net:signals",
        "//net:status",
        "//net:time",
        "//net:waker",
        "//proto:client",
        "//proto:data_proto",
        "//proto:groups",
        "//proto:task_group_proto",
        "//proto:time_proto",
        "//services/node:reporter",
        "//services/node:supervisor",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "status",
    deps = [
        ":cluster",
        ":console",
        ":json",
        ":pace",
        ":progress",
        ":seats",
        "//cli/monitor:name",
        "//model:text",
        "//net:status",
        "//proto:client",
        "//proto:groups",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "seats",
    deps = [
        ":json",
        ":progress",
        "//proto:groups",
        "//proto:time_proto",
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
        ":seats",
        "//model:text",
        "//net:crypto",
        "//proto:groups",
        "@lrd_env//:absl",
    ],
)

lrd_binary(
    name = "lrd",
    visibility = ["//visibility:public"],
    deps = [
        ":bench_federate",
        ":daemons",
        ":dis",
        ":doctor",
        ":flags",
        ":fom",
        ":listings",
        ":new",
        ":pace",
        ":run",
        ":runner",
        ":save",
        ":status",
        ":summary",
        "//cli/recordings:diff",
        "//model:text",
        "//net:status",
        "//proto:client",
        "//proto:groups",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "progress",
    deps = [
        ":pace",
        "//model:text",
        "//proto:groups",
        "//proto:task_group_proto",
        "//proto:time_proto",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "federation_file_test",
    deps = [
        ":federation_file",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "bench_clock",
    deps = [
        "//clock:compounded_clock",
        "//federates/sdk",
        "//net:crypto",
        "//net:files",
        "@lrd_env//:absl",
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
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "bench_traffic",
    deps = ["//federates/sdk"],
)

lrd_library(
    name = "json",
    deps = [
        "@lrd_env//:absl",
        "@lrd_env//:json",
    ],
)

lrd_library(
    name = "cluster",
    deps = [
        "//federates/gateway",
        "//net:address",
        "//net:credential",
        "//net:discovery",
        "//net:files",
        "//net:status",
        "//proto:client",
        "//proto:groups",
        "//proto:task_group_proto",
        "//services:server",
        "@lrd_env//:absl",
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
        "//services:server",
        "//services/node",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "doctor",
    deps = [
        ":cluster",
        ":json",
        ":listings",
        ":runner",
        ":seats",
        "//federates/sdk",
        "//model:text",
        "//net:status",
        "//net:udp_socket",
        "//proto:client",
        "//services/node:catalogue",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "flags",
    deps = [
        ":bench",
        ":cluster",
        ":dis",
        "//cli/experiment",
        "//cli/recordings:export",
        "//cli/recordings:recorded_run",
        "//cli/recordings:replay",
        "//model:text",
        "//services/node:catalogue",
        "@lrd_env//:absl",
        "@lrd_env//:cli11",
    ],
)

lrd_library(
    name = "follower",
    deps = [
        ":save",
        "//proto:client",
        "//proto:groups",
        "//proto:task_group_proto",
        "//proto:time_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "listings",
    deps = [
        ":cluster",
        ":console",
        ":json",
        ":progress",
        "//cli/monitor:name",
        "//model:text",
        "//net:status",
        "//proto:client",
        "//proto:node_proto",
        "//services:models",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "new",
    deps = [
        ":console",
        "//federates/examples:templates_inc",
        "//net:files",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "fom",
    deps = [
        ":console",
        ":json",
        "//model:encoding",
        "//model:fom_file",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "checkpoint_file",
    deps = [
        ":federation_file",
        "//model:text",
        "//net:files",
        "//net:status",
        "//proto:stored_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "dis",
    deps = [
        ":cluster",
        ":pace",
        "//federates/dis:bridge",
        "//federates/dis:settings",
        "//net:address",
        "//net:files",
        "//net:signals",
        "//net:status",
        "//proto:client",
        "@lrd_env//:absl",
        "@lrd_env//:cli11",
    ],
)

lrd_library(
    name = "save",
    deps = [
        ":checkpoint_file",
        ":cluster",
        ":json",
        ":seats",
        "//model:text",
        "//net:signals",
        "//net:status",
        "//net:time",
        "//proto:client",
        "//proto:groups",
        "//proto:task_group_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "csv",
    deps = [
        ":json",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "run",
    deps = [
        ":checkpoint_file",
        ":console",
        ":flags",
        ":progress",
        ":summary",
        "//cli/experiment:design",
        "//cli/monitor",
        "//model:text",
        "//net:status",
        "//proto:client",
        "@lrd_env//:absl",
    ],
)
