load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = [
    "//federates/sdk:__pkg__",
    "//tests:__subpackages__",
])

lrd_library(
    name = "delivery",
    deps = [
        ":records",
        "//net:byte_queue",
    ],
)

lrd_library(
    name = "diagnosis",
    deps = [
        ":parts",
        "//model:text",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "engine",
    deps = [
        ":diagnosis",
        ":flow_control",
        ":greeter",
        ":membership",
        ":ownership",
        ":parts",
        ":saver",
        ":stream_reader",
        "//model:greeting",
        "//model:text",
        "//net:status",
        "//proto:data_proto",
        "//proto:registry_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "flow_control",
    deps = [
        ":membership",
        ":parts",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "greeter",
    deps = [
        ":parts",
        ":protos",
        "//proto:peer_proto",
    ],
)

lrd_library(
    name = "history",
    deps = [
        ":borrowed_values",
        ":fields",
        ":object_table",
        ":records",
        "//net:byte_queue",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "inbox",
    deps = [
        ":delivery",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "loss_agreement",
    deps = [":records"],
)

lrd_library(
    name = "membership",
    deps = [
        ":greeter",
        ":loss_agreement",
        ":parts",
        "//net:crypto",
        "//proto:peer_proto",
        "//proto:registry_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "outbox",
    srcs = [
        "outbox.cc",
        "outbox_saved.cc",
    ],
    deps = [
        ":fields",
        ":object_table",
        ":protos",
        ":publisher",
        ":time_keeper",
        "//model:text",
        "//net:crypto",
        "//net:status",
        "//proto:peer_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "parts",
    srcs = [
        "parts.cc",
        "parts_saved.cc",
    ],
    deps = [
        ":combiner",
        ":inbox",
        ":outbox",
        ":pacer",
        ":peer",
        ":protos",
        ":publisher",
        ":record_writer",
        ":subscriber",
        ":time_keeper",
        "//multicast:transport",
        "//proto:peer_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "peer",
    deps = [
        ":inbox",
        ":publisher",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "publisher",
    srcs = [
        "publisher.cc",
        "publisher_audiences.cc",
    ],
    deps = [
        ":fields",
        ":history",
        ":protos",
        ":record_writer",
        ":scopes",
        "//proto:peer_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "record_writer",
    deps = [
        ":records",
        "//multicast:transport",
        "//proto:peer_proto",
    ],
)

lrd_library(
    name = "records",
    visibility = [
        "//federates/recorder:__pkg__",
        "//federates/sdk:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//federates/sdk:api",
        "//model:tag",
        "//multicast:frames",
        "//net:byte_queue",
        "//net:bytes",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "stream_reader",
    deps = [
        ":flow_control",
        ":greeter",
        ":membership",
        ":parts",
        ":saver",
        "//multicast:transport",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "subscriber",
    srcs = [
        "subscriber.cc",
        "subscriber_ownership.cc",
        "subscriber_saved.cc",
    ],
    deps = [
        ":catch_up",
        ":delivery",
        ":fields",
        ":peer",
        ":protos",
        "//proto:peer_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "time_keeper",
    deps = [":records"],
)

lrd_library(
    name = "catch_up",
    deps = [
        ":delivery",
        ":fields",
    ],
)

lrd_library(
    name = "pacer",
    deps = [
        "//clock:course",
        "//model:tag",
        "//model:text",
        "//proto:task_group_proto",
        "//proto:time_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "combiner",
    deps = [
        ":peer",
        ":record_writer",
        ":time_keeper",
        "//multicast:transport",
    ],
)

lrd_library(
    name = "object_table",
    deps = ["@lrd_env//:absl"],
)

lrd_test(
    name = "object_table_test",
    deps = [":object_table"],
)

lrd_library(
    name = "borrowed_values",
    deps = [":fields"],
)

lrd_library(
    name = "fields",
    deps = [
        ":records",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "ownership",
    deps = [
        ":fields",
        ":parts",
        "//federates/sdk:api",
        "//net:status",
        "//proto:peer_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "protos",
    deps = [
        ":delivery",
        "//proto:saved_proto",
    ],
)

lrd_library(
    name = "saver",
    deps = [
        ":membership",
        ":parts",
        "//proto:peer_proto",
        "//proto:task_group_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "scopes",
    deps = [
        ":borrowed_values",
        ":fields",
        ":object_table",
        ":records",
        ":shape",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "shape",
    deps = [
        "//federates/sdk:api",
        "//net:bytes",
        "@lrd_env//:absl",
    ],
)
