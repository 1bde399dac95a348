load("//tools:rules.bzl", "lrd_binary", "lrd_library")

package(default_testonly = True)

lrd_library(
    name = "ranks",
    deps = [
        "//net:descriptor",
        "//net:time",
        "@lrd_env//:absl",
    ],
)

lrd_binary(
    name = "raw",
    deps = [
        ":ranks",
        "//net:address",
        "//net:crypto",
        "//net:seal",
        "//net:udp_socket",
        "@lrd_env//:absl",
    ],
)

lrd_binary(
    name = "zeromq",
    deps = [
        ":ranks",
        "@lrd_env//:absl",
        "@lrd_env//:zeromq",
    ],
)

lrd_binary(
    name = "feature_federate",
    deps = ["//federates/sdk"],
)
