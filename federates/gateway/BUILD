load("//tools:python.bzl", "lrd_python_test")
load("//tools:rules.bzl", "lrd_library")

package(default_visibility = ["//tools:above_products"])

lrd_python_test(
    name = "gateway_test",
    data = [
        "//:README.md",
        "//federates/examples",
        "//federates/python:package",
    ],
)

lrd_python_test(
    name = "hla_test",
    data = [
        "//federates/examples",
        "//federates/python:cars.xml",
        "//federates/python:package",
    ],
)

lrd_library(
    name = "conversation",
    deps = [
        "//proto:gateway_proto",
        "@lrd_env//:grpc",
    ],
)

lrd_library(
    name = "gateway",
    deps = [
        ":conversation",
        ":proxy",
        "//federates/sdk",
        "//proto:gateway_grpc",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "proxy",
    deps = [
        ":conversation",
        ":object_names",
        ":values",
        "//federates/sdk",
        "//federates/sdk:errors",
        "//model:text",
        "//net:time",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "values",
    deps = [
        "//federates/sdk",
        "//model:text",
        "//proto:gateway_proto",
        "@lrd_env//:protobuf",
    ],
)

lrd_library(
    name = "object_names",
    deps = [
        "//federates/sdk",
        "//net:bytes",
        "@lrd_env//:absl",
    ],
)
