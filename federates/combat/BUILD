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
        "air_defence.xml",
        "catalogue.yaml",
        "combat.yaml",
        "combat_dis.yaml",
        "combat_on_nodes.yaml",
        "dis.yaml",
        "scenario.yaml",
    ],
)

lrd_library(
    name = "common",
    deps = [
        ":models",
        ":state",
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

lrd_library(
    name = "models",
    visibility = [
        "//federates/combat/hla:__pkg__",
        "//tools:above_products",
    ],
    deps = [
        ":physics",
        ":scenario",
    ],
)

lrd_library(
    name = "state",
    deps = [
        ":models",
        "//federates/sdk",
        "@lrd_env//:json",
    ],
)
