load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = [
    "//services:__pkg__",
    "//tests:__subpackages__",
])

lrd_library(
    name = "router",
    deps = [
        "//multicast:frames",
        "//proto:data_proto",
        "//proto:stored_proto",
    ],
)

lrd_library(
    name = "service",
    deps = [
        ":router",
        "//net:crypto",
        "//proto:data_grpc",
        "//services:hosted",
        "//services:store",
        "//services:table",
    ],
)

lrd_test(
    name = "router_test",
    deps = [":router"],
)
