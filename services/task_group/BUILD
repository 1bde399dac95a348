load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = [
    "//services:__pkg__",
    "//tests:__subpackages__",
])

lrd_library(
    name = "service",
    deps = [
        ":task_group",
        "//model:text",
        "//net:status",
        "//proto:client",
        "//services:hosted",
        "//services:replies",
        "//services:store",
        "//services:table",
        "@env//:absl",
        "@env//:protobuf",
    ],
)

lrd_library(
    name = "task_group",
    deps = [
        "//model:text",
        "//net:status",
        "//net:time",
        "//proto:stored_proto",
        "//proto:task_group_proto",
        "@env//:absl",
    ],
)

lrd_test(
    name = "task_group_test",
    deps = [":task_group"],
)
