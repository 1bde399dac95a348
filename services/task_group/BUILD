load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = [
    "//services:__pkg__",
    "//tests:__subpackages__",
])

lrd_library(
    name = "service",
    deps = [
        ":manager",
        "//net:address",
        "//net:status",
        "//proto:client",
        "//services:hosted",
        "//services:replies",
        "//services:store",
    ],
)

lrd_library(
    name = "task_group",
    deps = [
        ":checkpoints",
        ":placement",
        "//model:text",
        "//net:status",
        "//net:time",
        "//proto:groups",
        "//proto:stored_proto",
        "//proto:task_group_proto",
        "//services:input_files",
        "//services:models",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "task_group_test",
    deps = [":task_group"],
)

lrd_library(
    name = "chunk_store",
    deps = [
        "//net:time",
        "//services:input_files",
        "//services:models",
        "//services:store",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "manager",
    deps = [
        ":chunk_store",
        ":node_pool",
        ":output_log",
        ":task_group",
        "//model:text",
        "//net:address",
        "//net:status",
        "//services:metrics",
        "//services:table",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "node_pool",
    deps = [
        ":placement",
        ":task_group",
        "//net:time",
        "//proto:node_proto",
        "@lrd_env//:absl",
        "@lrd_env//:protobuf",
    ],
)

lrd_library(
    name = "output_log",
    deps = [
        "//net:crypto",
        "//proto:node_proto",
    ],
)

lrd_library(
    name = "placement",
    deps = [
        "//model:text",
        "//net:status",
        "//proto:task_group_proto",
        "//services:models",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "node_pool_test",
    deps = [
        ":node_pool",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "checkpoints",
    deps = ["//proto:stored_proto"],
)
