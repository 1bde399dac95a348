load("//tools:rules.bzl", "lrd_copies", "lrd_library", "lrd_test")

package(default_visibility = ["//tools:above_products"])

lrd_copies(
    name = "files",
    srcs = ["rpr_subset.xml"],
)

lrd_library(
    name = "appearance",
    deps = [":pdu"],
)

lrd_test(
    name = "appearance_test",
    deps = [
        ":appearance",
        ":test_pdus",
    ],
)

lrd_library(
    name = "bridge",
    deps = [
        ":exporter",
        ":freeze",
        ":importer",
        ":inbound",
        ":network",
        ":outbound",
        ":rpr",
        ":settings",
        "//federates/sdk",
        "//net:status",
        "//net:waker",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "dead_reckoning",
    deps = [":geometry"],
)

lrd_test(
    name = "dead_reckoning_test",
    deps = [":dead_reckoning"],
)

lrd_library(
    name = "exporter",
    deps = [
        ":flat_track",
        ":outbound",
        ":rpr",
        ":settings",
        "//federates/sdk",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "flat_track",
    deps = [
        ":dead_reckoning",
        "//net:time",
    ],
)

lrd_test(
    name = "flat_track_test",
    deps = [":flat_track"],
)

lrd_library(
    name = "freeze",
    deps = [
        ":outbound",
        ":pdu",
        ":settings",
        "//net:time",
    ],
)

lrd_test(
    name = "freeze_test",
    deps = [
        ":freeze",
        ":test_pdus",
    ],
)

lrd_library(
    name = "geometry",
)

lrd_test(
    name = "geometry_test",
    deps = [":geometry"],
)

lrd_library(
    name = "importer",
    deps = [
        ":outbound",
        ":pdu",
        ":rpr",
        "//federates/sdk",
    ],
)

lrd_library(
    name = "inbound",
    deps = [
        ":outbound",
        ":pdu",
        ":settings",
        "//net:time",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "inbound_test",
    deps = [
        ":inbound",
        ":test_pdus",
    ],
)

lrd_library(
    name = "network",
    deps = [
        ":settings",
        "//net:address",
        "//net:status",
        "//net:udp_socket",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "outbound",
    deps = [
        ":pdu",
        ":settings",
        "//net:time",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "outbound_test",
    deps = [
        ":outbound",
        ":test_pdus",
    ],
)

lrd_library(
    name = "pdu",
    deps = [
        ":dead_reckoning",
        "//net:bytes",
        "//net:time",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "pdu_test",
    deps = [
        ":pdu",
        ":test_pdus",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "rpr",
    deps = [
        ":appearance",
        ":outbound",
        ":pdu",
        "//federates/sdk",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "rpr_test",
    deps = [
        ":rpr",
        ":test_pdus",
    ],
)

lrd_library(
    name = "settings",
    deps = [
        ":pdu",
        "//model:yaml",
        "//net:status",
        "//net:time",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "settings_test",
    deps = [":settings"],
)

lrd_library(
    name = "test_pdus",
    testonly = True,
    deps = [":pdu"],
)
