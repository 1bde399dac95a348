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
        "@env//:absl",
        "@env//:grpc",
    ],
)

lrd_library(
    name = "server",
    deps = [
        ":directory",
        ":gate",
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
        "@env//:absl",
        "@env//:grpc",
        "@env//:grpc_reflection",
    ],
)

lrd_library(
    name = "store",
    deps = [
        "//net:descriptor",
        "//net:status",
        "@env//:absl",
        "@env//:sqlite",
    ],
)

lrd_library(
    name = "table",
    deps = [
        ":store",
        "@env//:absl",
    ],
)

lrd_test(
    name = "store_test",
    deps = [
        ":store",
        "@env//:sqlite",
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
        "@env//:absl",
        "@env//:grpc",
    ],
)

lrd_library(
    name = "input_files",
    deps = [
        ":models",
        "//net:crypto",
        "//net:files",
        "//net:status",
        "@env//:absl",
    ],
)

lrd_library(
    name = "metrics",
    deps = [
        "//net:address",
        "//net:status",
        "@env//:absl",
        "@env//:prometheus",
    ],
)

lrd_library(
    name = "models",
    deps = [
        "//model:text",
        "//net:status",
        "//proto:node_proto",
        "@env//:absl",
    ],
)
