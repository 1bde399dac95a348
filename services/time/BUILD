load("//tools:rules.bzl", "lrd_library")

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
        "//services:replies",
        "//services:store",
        "//services:table",
    ],
)

lrd_library(
    name = "timeline",
    deps = [
        "//model:tag",
        "//proto:stored_proto",
        "//proto:time_proto",
        "@env//:absl",
    ],
)
