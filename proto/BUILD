load("//tools:rules.bzl", "lrd_library", "lrd_proto")

package(default_visibility = ["//tools:above_protocols"])

lrd_proto(
    name = "common",
    service = False,
)

lrd_proto(
    name = "peer",
    service = False,
    deps = [":common_proto"],
)

lrd_proto(
    name = "directory",
    deps = [":common_proto"],
)

lrd_proto(
    name = "registry",
    deps = [":common_proto"],
)

lrd_proto(
    name = "time",
    deps = [":common_proto"],
)

lrd_proto(
    name = "data",
    deps = [":common_proto"],
)

lrd_proto(
    name = "node",
    service = False,
)

lrd_proto(name = "etcd")

lrd_proto(name = "gateway")

exports_files(glob(["*.proto"]))

lrd_proto(
    name = "task_group",
    deps = [
        ":common_proto",
        ":node_proto",
        ":registry_proto",
        ":time_proto",
    ],
)

lrd_proto(
    name = "stored",
    service = False,
    deps = [
        ":data_proto",
        ":node_proto",
        ":registry_proto",
        ":task_group_proto",
        ":time_proto",
    ],
)

lrd_library(
    name = "client",
    deps = [
        ":chunks",
        ":data_grpc",
        ":directory_grpc",
        ":registry_grpc",
        ":task_group_grpc",
        ":time_grpc",
        "//net:address",
        "//net:credential",
        "//net:crypto",
        "//net:discovery",
        "//net:files",
        "//net:status",
        "//net:time",
        "@lrd_env//:absl",
        "@lrd_env//:grpc",
    ],
)

lrd_proto(
    name = "saved",
    service = False,
    deps = [":common_proto"],
)

lrd_library(
    name = "chunks",
    deps = [
        ":node_proto",
        "//net:crypto",
    ],
)

lrd_library(
    name = "groups",
    deps = [":task_group_proto"],
)
