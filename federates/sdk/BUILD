load("@lrd_env//:prefix.bzl", "PREFIX")
load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = ["//tests:__subpackages__"])

# The public headers alone.
cc_library(
    name = "api",
    hdrs = glob(["include/lrd/*.h"]),
    includes = ["include"],
    visibility = [
        ":__subpackages__",
        "//tests:__subpackages__",
    ],
)

# What a federate depends on.
cc_library(
    name = "sdk",
    implementation_deps = [":federate"],
    visibility = ["//visibility:public"],
    deps = [":api"],
)

lrd_library(
    name = "federate",
    srcs = [
        "federate.cc",
        "values.cc",
    ],
    hdrs = [],
    deps = [
        ":api",
        ":conductor",
        ":dispatcher",
        ":errors",
        ":session",
        "//federates/sdk/core:records",
        "//model:text",
        "//net:crypto",
        "@lrd_env//:absl",
    ],
    alwayslink = True,
)

cc_binary(
    name = "kit/lib/liblrd.so",
    additional_linker_inputs = ["exports.map"],
    linkopts = [
        "-Wl,--version-script=$(location exports.map)",
        "-Wl,-soname,liblrd.so",
    ],
    linkshared = True,
    visibility = [
        "//federates/python:__pkg__",
        "//tools:above_products",
    ],
    deps = [":federate"],
)

# The same as :sdk, through that library.
cc_library(
    name = "shared",
    srcs = ["kit/lib/liblrd.so"],
    visibility = ["//federates/python:__pkg__"],
    deps = [":api"],
)

HEADERS = glob(["include/lrd/*.h"])

genrule(
    name = "kit_headers",
    srcs = HEADERS,
    outs = ["kit/" + header for header in HEADERS],
    cmd = "cp $(SRCS) $(RULEDIR)/kit/include/lrd",
)

# gRPC needs the environment's C++ runtime, which is newer than most systems' own.
[genrule(
    name = "kit_" + template,
    srcs = [template + ".in"],
    outs = ["kit/lib/%s/%s" % (folder, template)],
    cmd = "sed 's|@RUNTIME@|%s/lib|' $< >$@" % PREFIX,
) for folder, template in [
    ("pkgconfig", "lrd.pc"),
    ("cmake/lrd", "lrdConfig.cmake"),
]]

# Headers, library, and CMake and pkg-config files, for federates that are built with other tools.
filegroup(
    name = "kit",
    srcs = [
        ":kit/lib/liblrd.so",
        ":kit_headers",
        ":kit_lrd.pc",
        ":kit_lrdConfig.cmake",
    ],
    visibility = ["//tools:above_products"],
)

lrd_library(
    name = "conductor",
    deps = [
        ":api",
        ":dispatcher",
        ":session",
        "//model:tag",
        "//model:text",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "dispatcher",
    deps = [
        ":api",
        "//clock:compounded_clock",
        "//federates/sdk/core:delivery",
        "//net:crypto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "driver",
    deps = [
        ":ports",
        ":wait_policy",
        "//clock:compounded_clock",
        "//federates/sdk/core:engine",
        "//net:status",
        "//net:waker",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "session",
    srcs = [
        "session.cc",
        "session_reports.cc",
    ],
    deps = [
        ":api",
        ":driver",
        ":timing",
        "//model:text",
        "//net:crypto",
        "//net:files",
        "//net:life_sign",
        "//net:status",
        "//proto:client",
        "//proto:task_group_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "socket_link",
    deps = [
        "//multicast:link",
        "//net:status",
        "//net:udp_socket",
        "//net:waker",
        "//proto:registry_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "wait_policy",
    deps = ["//net:time"],
)

lrd_test(
    name = "driver_test",
    tags = ["threads"],
    deps = [
        ":driver",
        "//net:crypto",
    ],
)

lrd_test(
    name = "wait_policy_test",
    deps = [":wait_policy"],
)

lrd_library(
    name = "timing",
    deps = [
        ":driver",
        "//net:crypto",
        "//proto:client",
        "//proto:registry_proto",
        "//proto:task_group_proto",
    ],
)

lrd_library(
    name = "neighbourhood",
    deps = [
        ":api",
        "//multicast:transport",
        "//net:bytes",
        "//net:crypto",
        "//net:mailbox",
        "//net:shared_memory",
        "//net:status",
        "//proto:registry_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "ports",
    deps = [
        ":neighbourhood",
        ":socket_link",
        "//federates/sdk/core:engine",
        "//net:status",
        "//net:waker",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "errors",
    visibility = ["//federates/gateway:__pkg__"],
    deps = [
        ":api",
        "@lrd_env//:absl",
    ],
)
