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
        ":replies",
        "//net:address",
        "//net:credential",
        "//net:files",
        "//net:status",
        "//proto:client",
        "//services/data:service",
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
