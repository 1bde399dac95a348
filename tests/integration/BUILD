load("//tools:python.bzl", "lrd_python_test")
load("//tools:rules.bzl", "lrd_binary", "lrd_integration_test", "lrd_library")

package(default_testonly = True)

lrd_integration_test(
    name = "combat_test",
    data = ["//federates/combat"],
    deps = [
        ":process",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "messages_test",
    deps = [
        ":federation",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "run_test",
    data = [":puppet"],
    deps = [
        ":process",
        ":puppets",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "services_test",
    deps = [
        ":federation",
        ":process",
        "//net:udp_socket",
        "//proto:client",
        "@lrd_env//:grpc",
    ],
)

lrd_library(
    name = "federation",
    deps = [
        ":process",
        "//federates/sdk",
        "//proto:client",
        "//proto:task_group_proto",
        "//services:server",
        "@lrd_env//:absl",
        "@lrd_env//:gtest",
    ],
)

lrd_library(
    name = "process",
    deps = [
        "//net:files",
        "//net:time",
        "@lrd_env//:absl",
        "@lrd_env//:gtest",
        "@lrd_env//:json",
    ],
    # It gives each test a home of its own, as it is loaded.
    alwayslink = True,
)

lrd_library(
    name = "puppets",
    deps = [
        ":process",
        "//net:files",
        "@lrd_env//:absl",
    ],
)

lrd_binary(
    name = "puppet",
    deps = ["//federates/sdk"],
)

lrd_integration_test(
    name = "examples_test",
    data = [
        "//:README.md",
        "//federates/examples",
        "//federates/examples:hello.cc",
    ],
    deps = [
        ":process",
        "//federates/examples:spring",
    ],
)

lrd_integration_test(
    name = "faults_test",
    data = [":puppet"],
    deps = [
        ":process",
        ":puppets",
        "//model:text",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "membership_test",
    deps = [
        ":federation",
        ":process",
        "//proto:client",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "time_test",
    deps = [
        ":federation",
        ":process",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "real_time_test",
    data = [
        ":puppet",
        "//federates/combat",
    ],
    deps = [
        ":federation",
        ":process",
        ":puppets",
        "//model:text",
        "@lrd_env//:absl",
    ],
)

lrd_binary(
    name = "libsmall_buffers.so",
    srcs = ["small_buffers.cc"],
    linkshared = True,
)

lrd_integration_test(
    name = "paths_test",
    data = [
        ":libsmall_buffers.so",
        ":puppet",
    ],
    # The preloaded library comes before the sanitizer's.
    env = {"ASAN_OPTIONS": "detect_container_overflow=0:verify_asan_link_order=0"},
    deps = [
        ":federation",
        ":process",
        ":puppets",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "nodes_test",
    data = [
        ":puppet",
        "//federates/combat",
    ],
    deps = [
        ":cluster",
        ":process",
        ":puppets",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "networks_test",
    data = ["//federates/combat"],
    deps = [
        ":cluster",
        ":process",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "many_hosts_test",
    data = [":puppet"],
    hosts = 32,
    deps = [
        ":cluster",
        ":process",
    ],
)

lrd_integration_test(
    name = "failover_test",
    data = [
        ":puppet",
        "@lrd_env//:etcd",
    ],
    deps = [
        ":cluster",
        ":process",
        ":puppets",
        "//services/etcd:election",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "experiments_test",
    data = [
        ":puppet",
        "//federates/combat",
    ],
    deps = [
        ":cluster",
        ":process",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "cluster",
    deps = [
        ":process",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "dis_test",
    data = [
        "//federates/combat",
        "//federates/dis:files",
    ],
    deps = [
        ":cluster",
        ":process",
        "//federates/dis:network",
        "//federates/dis:rpr",
        "//federates/dis:test_pdus",
        "//federates/sdk",
        "//net:files",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "regions_test",
    data = [":crowd"],
    hosts = 18,
    deps = [
        ":federation",
        ":process",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "ownership_test",
    deps = [
        ":federation",
        ":process",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "object_model_test",
    deps = [
        ":federation",
        ":process",
        "@lrd_env//:absl",
    ],
)

lrd_integration_test(
    name = "checkpoints_test",
    data = [
        "//federates/combat",
        "//federates/examples",
    ],
    deps = [
        ":process",
        "@lrd_env//:absl",
    ],
)

lrd_binary(
    name = "crowd",
    deps = ["//federates/sdk"],
)

lrd_python_test(
    name = "recordings_test",
    data = [
        "gossip.py",
        "//federates/combat",
        "//federates/python:cars.xml",
        "//federates/python:package",
    ],
)
