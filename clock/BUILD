load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = ["//tools:above_protocols"])

lrd_library(
    name = "course",
    deps = ["//net:time"],
)

lrd_library(
    name = "discipline",
    deps = [
        ":course",
        ":estimator",
        "//net:time",
    ],
)

lrd_library(
    name = "packets",
    deps = [
        ":course",
        "//net:bytes",
        "//net:time",
    ],
)

lrd_library(
    name = "stamp_converter",
    deps = [
        ":course",
        "//net:time",
    ],
)

lrd_library(
    name = "compounded_clock",
    deps = [
        ":stamp_converter",
        ":synchronizer",
        "//net:seal",
        "//net:status",
        "//net:udp_socket",
        "//net:waker",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "estimator",
    deps = [
        ":course",
        "//net:time",
    ],
)

lrd_library(
    name = "synchronizer",
    deps = [
        ":course",
        ":discipline",
        ":packets",
        "//net:time",
    ],
)

lrd_test(
    name = "stamp_converter_test",
    deps = [":stamp_converter"],
)
