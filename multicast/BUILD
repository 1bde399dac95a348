load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = ["//tools:above_protocols"])

lrd_library(
    name = "transport",
    srcs = [
        "transport.cc",
        "transport_paths.cc",
        "transport_receive.cc",
        "transport_shared.cc",
    ],
    deps = [
        ":counters",
        ":frame_sender",
        ":frames",
        ":link",
        ":liveness",
        ":path_check",
        ":receive_stream",
        ":repair_log",
        ":segment",
        ":send_stream",
        "//net:seal",
        "//net:time",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "counters",
)

lrd_library(
    name = "frame_sender",
    deps = [
        ":counters",
        ":frames",
        ":link",
        "//net:seal",
        "//net:udp_socket",
    ],
)

lrd_library(
    name = "frames",
    deps = ["//net:bytes"],
)

lrd_library(
    name = "link",
    deps = [
        ":frames",
        ":segment",
    ],
)

lrd_library(
    name = "liveness",
    deps = [
        ":frames",
        "//net:time",
    ],
)

lrd_library(
    name = "receive_stream",
    deps = [
        ":frames",
        "//net:byte_queue",
        "//net:time",
    ],
)

lrd_library(
    name = "send_stream",
    deps = [
        ":congestion_window",
        ":frames",
        "//net:byte_queue",
        "//net:time",
    ],
)

lrd_test(
    name = "transport_test",
    deps = [
        ":transport",
        "//net:crypto",
    ],
)

lrd_library(
    name = "congestion_window",
    deps = [
        ":frames",
        "//net:time",
    ],
)

lrd_library(
    name = "repair_log",
    deps = [
        ":frames",
        "//net:time",
    ],
)

lrd_library(
    name = "segment",
    deps = [
        ":frames",
        ":receive_stream",
    ],
)

lrd_test(
    name = "segment_test",
    deps = [
        ":segment",
        "//net:shared_memory",
    ],
)

lrd_library(
    name = "path_check",
    deps = [
        ":frames",
        "//net:time",
    ],
)
