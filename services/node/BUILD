load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = ["//tools:above_products"])

lrd_library(
    name = "catalogue",
    deps = [
        ":command",
        "//model:text",
        "//model:yaml",
        "//net:status",
        "//proto:node_proto",
        "//services:models",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "command",
    deps = [
        "//model:text",
        "//model:yaml",
        "//net:address",
        "//net:credential",
        "//net:crypto",
        "//net:files",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "manager_link",
    deps = [
        ":reporter",
        "//net:time",
        "//proto:client",
        "//proto:node_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "node",
    deps = [
        ":catalogue",
        ":manager_link",
        ":offer",
        ":share",
        "//net:address",
        "//net:credential",
        "//net:crypto",
        "//net:files",
        "//net:signals",
        "//net:status",
        "//net:waker",
        "//proto:client",
        "//services:metrics",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "offer",
    deps = [
        ":catalogue",
        "//net:address",
        "//net:time",
        "//proto:node_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "reporter",
    deps = [
        ":supervisor",
        "//model:text",
        "//proto:client",
        "//proto:task_group_proto",
    ],
)

lrd_library(
    name = "share",
    deps = [
        ":catalogue",
        ":supervisor",
        "//net:status",
        "//net:time",
        "//services:input_files",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "supervisor",
    deps = [
        ":command",
        "//net:descriptor",
        "//net:files",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "share_test",
    deps = [
        ":share",
        "//net:waker",
    ],
)
