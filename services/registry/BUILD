load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = [
    "//services:__pkg__",
    "//tests:__subpackages__",
])

lrd_library(
    name = "federation",
    deps = [
        "//model:greeting",
        "//model:text",
        "//multicast:liveness",
        "//net:address",
        "//net:seal",
        "//net:status",
        "//net:time",
        "//proto:registry_proto",
        "//proto:stored_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "service",
    deps = [
        ":federation",
        "//net:crypto",
        "//net:life_sign",
        "//net:status",
        "//proto:registry_grpc",
        "//services:hosted",
        "//services:metrics",
        "//services:replies",
        "//services:store",
        "//services:table",
    ],
)

lrd_test(
    name = "federation_test",
    deps = [
        ":federation",
        "//net:seal",
    ],
)
