load("//tools:rules.bzl", "lrd_library", "lrd_test")

package(default_visibility = ["//tools:above_protocols"])

# The SDK's public headers that the encodings need too.
exports_files(glob(["include/lrd/*.h"]))

cc_library(
    name = "api",
    hdrs = glob(["include/lrd/*.h"]),
    includes = ["include"],
)

lrd_library(
    name = "tag",
    deps = [
        ":text",
        "//net:time",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "text",
    deps = [
        "//net:time",
        "@lrd_env//:absl",
        "@lrd_env//:protobuf",
    ],
)

lrd_test(
    name = "tag_test",
    deps = [":tag"],
)

lrd_test(
    name = "text_test",
    deps = [":text"],
)

lrd_library(
    name = "yaml",
    deps = [
        ":text",
        "//net:files",
        "//net:status",
        "//net:time",
        "@lrd_env//:absl",
        "@lrd_env//:yaml",
    ],
)

lrd_library(
    name = "fom_file",
    deps = [
        ":object_model",
        "//net:files",
        "//net:status",
        "@lrd_env//:absl",
        "@lrd_env//:xml",
    ],
)

lrd_library(
    name = "object_model",
    deps = [
        ":data_type",
        ":standard_types",
        ":text",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "fom_file_test",
    deps = [
        ":fom_file",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "datum",
    # keep
    deps = [
        ":api",
        ":text",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "datum_test",
    # keep
    deps = [":datum"],
)

lrd_library(
    name = "data_type",
    deps = ["@lrd_env//:absl"],
)

lrd_library(
    name = "standard_types",
    deps = [
        ":data_type",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "encoding",
    # keep
    deps = [
        ":datum",
        ":object_model",
        ":standard_types",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "codec",
    # keep
    srcs = [
        "codec_walk.h",
        "decoder.cc",
        "encoder.cc",
    ],
    deps = [
        ":datum",
        ":encoding",
        ":text",
        "@lrd_env//:absl",
        "@lrd_env//:protobuf",
        "@lrd_env//:xml",
    ],
)

lrd_library(
    name = "random_datum",
    # keep
    testonly = True,
    deps = [
        ":datum",
        ":encoding",
    ],
)

lrd_test(
    name = "codec_test",
    deps = [
        ":codec",
        ":fom_file",
        ":random_datum",
        ":standard_types",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "greeting",
    deps = ["//net:time"],
)
