load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = [
    "//services:__pkg__",
    "//tests:__subpackages__",
])

lrd_library(
    name = "service",
    deps = [
        ":timeline",
        "//proto:time_grpc",
        "//services:hosted",
        "//services:metrics",
        "//services:replies",
        "//services:store",
        "//services:table",
    ],
)

lrd_library(
    name = "timeline",
    deps = [
        "//model:tag",
        "//model:text",
        "//net:status",
        "//net:time",
        "//proto:stored_proto",
        "//proto:time_proto",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "timeline_test",
    deps = [":timeline"],
)
