load("//tools:rules.bzl", "lrd_binary", "lrd_library")

# These are built only if LRD_RTI names an RTI. See docs/case-study.md.

lrd_library(
    name = "message",
    deps = ["@lrd_rti//:rti1516e"],
)

lrd_library(
    name = "ambassador",
    deps = [
        ":message",
        "@lrd_rti//:rti1516e",
    ],
)

lrd_library(
    name = "federate",
    deps = [
        ":ambassador",
        ":message",
        "@lrd_rti//:rti1516e",
    ],
)

lrd_library(
    name = "common",
    deps = [
        ":federate",
        "//federates/combat:models",
        "//net:crypto",
    ],
)

[lrd_binary(
    name = name,
    deps = [":common"],
) for name in [
    "attackers",
    "battery",
    "command_post",
    "radar",
    "umpire",
]]
