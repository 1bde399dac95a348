load("//tools:rules.bzl", "lrd_library")

package(default_visibility = [
    "//services:__pkg__",
    "//tests:__subpackages__",
])

lrd_library(
    name = "election",
    deps = [
        ":etcd",
        "//net:crypto",
        "//net:status",
        "//net:time",
        "//proto:stored_proto",
        "//services:store",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "etcd",
    deps = [
        "//net:credential",
        "//net:crypto",
        "//net:files",
        "//net:seal",
        "//net:status",
        "//proto:client",
        "//proto:etcd_grpc",
        "//proto:etcd_proto",
        "@lrd_env//:absl",
        "@lrd_env//:grpc",
    ],
)
