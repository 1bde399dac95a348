load("//tools:rules.bzl", "lrd_binary", "lrd_copies", "lrd_library")

package(default_visibility = ["//tools:above_products"])

filegroup(
    name = "combat",
    srcs = [
        ":attackers",
        ":battery",
        ":command_post",
        ":files",
        ":radar",
        ":umpire",
    ],
)

lrd_copies(
    name = "files",
    srcs = [
        "catalogue.yaml",
        "combat.yaml",
        "combat_on_nodes.yaml",
        "scenario.yaml",
    ],
)

lrd_library(
    name = "common",
    deps = [
        ":scenario",
        "//federates/sdk",
    ],
)

lrd_library(
    name = "physics",
)

lrd_library(
    name = "scenario",
    deps = [
        ":physics",
        "//model:text",
        "//model:yaml",
    ],
)

lrd_binary(
    name = "attackers",
    deps = [":common"],
)

lrd_binary(
    name = "battery",
    deps = [":common"],
)

lrd_binary(
    name = "command_post",
    deps = [":common"],
)

lrd_binary(
    name = "radar",
    deps = [":common"],
)

lrd_binary(
    name = "umpire",
    deps = [":common"],
)
