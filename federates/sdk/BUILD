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
    deps = ["//model:api"],
)

# What a federate depends on.
cc_library(
    name = "sdk",
    implementation_deps = [
        ":federate",
        ":values",
    ],
    visibility = ["//visibility:public"],
    deps = [":api"],
)

lrd_library(
    name = "federate",
    srcs = [
        "federate.cc",
    ],
    hdrs = [],
    deps = [
        ":api",
        ":classes",
        ":conductor",
        ":dispatcher",
        ":errors",
        ":journal",
        ":region",
        ":session",
        "//model:text",
        "//net:crypto",
        "//net:status",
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
    deps = [
        ":federate",
        ":values",
    ],
)

# The same as :sdk, through that library.
cc_library(
    name = "shared",
    srcs = ["kit/lib/liblrd.so"],
    visibility = ["//federates/python:__pkg__"],
    deps = [":api"],
)

HEADERS = glob(["include/lrd/*.h"])

MODEL_HEADERS = [
    "include/lrd/datum.h",
    "include/lrd/error.h",
]

genrule(
    name = "kit_headers",
    srcs = HEADERS + ["//model:" + header for header in MODEL_HEADERS],
    outs = ["kit/" + header for header in HEADERS + MODEL_HEADERS],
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
        ":checkpointer",
        ":dispatcher",
        ":journal",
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
        ":driver",
        ":schema",
        ":trace",
        "//federates/sdk/core:delivery",
        "//federates/sdk/core:fields",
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
        "session_files.cc",
        "session_reports.cc",
    ],
    deps = [
        ":api",
        ":driver",
        ":schema",
        ":timing",
        "//model:text",
        "//net:crypto",
        "//net:files",
        "//net:life_sign",
        "//net:status",
        "//proto:client",
        "//proto:saved_proto",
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
    visibility = [
        "//federates/dis:__pkg__",
        "//federates/gateway:__pkg__",
        "//federates/recorder:__pkg__",
    ],
    deps = [
        ":api",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "field_datum",
    deps = [
        ":api",
        "//federates/sdk/core:records",
        "//model:encoding",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "schema",
    visibility = [
        "//federates/recorder:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":api",
        ":field_datum",
        "//federates/sdk/core:records",
        "//model:codec",
        "//model:encoding",
        "//model:fom_file",
        "//model:text",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "values",
    hdrs = [],
    deps = [
        ":api",
        ":errors",
        ":field_datum",
        ":schema",
        "//federates/sdk/core:records",
        "//model:codec",
        "//model:datum",
        "//model:text",
        "@lrd_env//:absl",
    ],
    alwayslink = True,
)

lrd_test(
    name = "schema_test",
    # keep
    deps = [
        ":schema",
        ":values",
        "//federates/sdk/core:records",
    ],
)

lrd_library(
    name = "checkpointer",
    deps = [
        ":api",
        ":dispatcher",
        ":session",
        "//federates/sdk/core:protos",
        "//proto:saved_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "classes",
    deps = [
        ":api",
        ":call",
        ":dispatcher",
        ":schema",
        "//federates/sdk/core:engine",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "trace",
    deps = ["//net:crypto"],
)

lrd_library(
    name = "region",
    hdrs = [],
    deps = [
        ":api",
        "//federates/sdk/core:fields",
        "//federates/sdk/core:shape",
        "@lrd_env//:absl",
    ],
    alwayslink = True,
)

lrd_library(
    name = "call",
    visibility = [
        "//cli/monitor:__pkg__",
        "//federates/recorder:__pkg__",
    ],
    deps = [
        "//model:tag",
        "//net:bytes",
        "//net:time",
    ],
)

lrd_library(
    name = "journal",
    deps = [
        ":api",
        ":call",
        ":dispatcher",
        ":session",
        "//federates/sdk/core:records",
    ],
)
