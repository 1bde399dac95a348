load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = [
    "//services:__subpackages__",
    "//tools:above_products",
])

lrd_library(
    name = "hosted",
)

lrd_library(
    name = "replies",
    deps = [
        "@lrd_env//:absl",
        "@lrd_env//:grpc",
    ],
)

lrd_library(
    name = "server",
    deps = [
        ":directory",
        ":gate",
        ":hosted",
        ":metrics",
        "//net:address",
        "//net:credential",
        "//net:discovery",
        "//net:files",
        "//net:status",
        "//proto:client",
        "//services/data:service",
        "//services/etcd:election",
        "//services/registry:service",
        "//services/task_group:service",
        "//services/time:service",
        "@lrd_env//:absl",
        "@lrd_env//:grpc",
        "@lrd_env//:grpc_reflection",
    ],
)

lrd_library(
    name = "store",
    deps = [
        "//net:descriptor",
        "//net:sqlite",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "table",
    deps = [
        ":store",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "store_test",
    deps = [
        ":store",
        "@lrd_env//:sqlite",
    ],
)

lrd_library(
    name = "directory",
    deps = [
        ":replies",
        "//proto:client",
        "//services/etcd:election",
    ],
)

lrd_library(
    name = "gate",
    deps = [
        "//net:time",
        "//proto:client",
        "@lrd_env//:absl",
        "@lrd_env//:grpc",
    ],
)

lrd_library(
    name = "input_files",
    deps = [
        ":models",
        "//net:files",
        "//net:status",
        "//proto:chunks",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "metrics",
    deps = [
        "//net:address",
        "//net:status",
        "@lrd_env//:absl",
        "@lrd_env//:prometheus",
    ],
)

lrd_library(
    name = "models",
    deps = [
        "//model:text",
        "//net:status",
        "//proto:node_proto",
        "@lrd_env//:absl",
    ],
)
