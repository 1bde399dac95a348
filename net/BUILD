load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = ["//tools:above_net"])

lrd_library(
    name = "address",
    deps = [
        ":descriptor",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "byte_queue",
)

lrd_library(
    name = "bytes",
)

lrd_library(
    name = "credential",
    deps = [
        ":descriptor",
        ":files",
        ":status",
        "@lrd_env//:absl",
        "@lrd_env//:crypto",
    ],
)

lrd_library(
    name = "crypto",
    deps = [
        ":bytes",
        "@lrd_env//:absl",
        "@lrd_env//:crypto",
    ],
)

lrd_library(
    name = "descriptor",
)

lrd_library(
    name = "files",
    deps = [
        ":descriptor",
        ":status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "seal",
    deps = [
        ":bytes",
        ":crypto",
        "@lrd_env//:absl",
        "@lrd_env//:crypto",
    ],
)

lrd_library(
    name = "status",
    deps = ["@lrd_env//:absl"],
)

lrd_library(
    name = "time",
)

lrd_library(
    name = "udp_socket",
    deps = [
        ":address",
        ":descriptor",
        ":status",
        ":time",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "waker",
    deps = [
        ":descriptor",
        ":time",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "byte_queue_test",
    deps = [":byte_queue"],
)

lrd_test(
    name = "credential_test",
    deps = [":credential"],
)

lrd_test(
    name = "seal_test",
    deps = [
        ":crypto",
        ":seal",
    ],
)

lrd_test(
    name = "udp_socket_test",
    deps = [
        ":udp_socket",
        ":waker",
    ],
)

lrd_library(
    name = "life_sign",
    deps = [
        ":address",
        ":descriptor",
        ":status",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "life_sign_test",
    deps = [":life_sign"],
)

lrd_library(
    name = "mailbox",
    deps = [
        ":descriptor",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "shared_memory",
    deps = [
        ":descriptor",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "mailbox_test",
    deps = [
        ":crypto",
        ":mailbox",
        ":shared_memory",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "discovery",
    deps = [
        ":address",
        ":bytes",
        ":credential",
        ":crypto",
        ":seal",
        ":status",
        ":time",
        ":udp_socket",
        ":waker",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "signals",
    deps = [
        ":descriptor",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "sqlite",
    deps = [
        ":status",
        "@lrd_env//:absl",
        "@lrd_env//:sqlite",
    ],
)
