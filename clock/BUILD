load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = ["//tools:above_protocols"])

lrd_library(
    name = "compounded_clock",
    deps = [
        ":synchronizer",
        "//net:seal",
        "//net:status",
        "//net:udp_socket",
        "//net:waker",
        "@env//:absl",
    ],
)

lrd_library(
    name = "estimator",
    deps = ["//net:time"],
)

lrd_library(
    name = "synchronizer",
    deps = [
        ":estimator",
        "//net:bytes",
    ],
)

lrd_test(
    name = "synchronizer_test",
    deps = [":synchronizer"],
)
