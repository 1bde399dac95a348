load("//tools:python.bzl", "lrd_python_test")
load("//tools:rules.bzl", "lrd_library", "lrd_test")

lrd_library(
    name = "monitor",
    visibility = ["//tools:above_products"],
    deps = [
        ":http",
        ":live",
        ":playback",
        ":site",
        "//cli:cluster",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "name",
    visibility = ["//tools:above_products"],
    deps = ["//proto:task_group_proto"],
)

# Each file of the page, as a name and a raw string.
genrule(
    name = "page_source",
    srcs = glob(["page/*"]),
    outs = ["page.inc"],
    cmd = """for file in $(SRCS); do
      printf '{"%s", R"end(' $${file##*/}; cat $$file; echo ')end"},'
    done >$@""",
)

cc_library(
    name = "page_inc",
    textual_hdrs = ["page.inc"],
)

lrd_library(
    name = "test_messages",
    testonly = True,
    deps = [
        "//federates/sdk",
        "//net:bytes",
    ],
)

lrd_library(
    name = "assets",
    deps = [":page_inc"],
)

lrd_library(
    name = "engagements",
    deps = [
        ":place",
        ":population",
        ":stored_value",
        "//federates/sdk",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "frame",
    deps = [
        ":place",
        ":scene",
        "//cli:json",
    ],
)

lrd_library(
    name = "http",
    deps = [
        "@lrd_env//:absl",
        "@lrd_env//:http",
    ],
)

lrd_library(
    name = "live",
    deps = [
        ":live_run",
        ":name",
        ":source",
        "//cli:cluster",
        "//cli:listings",
        "//net:crypto",
        "//net:status",
        "//proto:client",
        "//proto:groups",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "live_run",
    deps = [
        ":name",
        ":observer",
        ":source",
        ":traffic",
        "//cli:json",
        "//cli:pace",
        "//cli:progress",
        "//cli:seats",
        "//cli:status",
        "//federates/sdk:call",
        "//net:status",
        "//proto:client",
        "//proto:groups",
        "//proto:task_group_proto",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "object_table",
    deps = [
        ":scene",
        "//cli:json",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "observer",
    deps = [
        ":scene",
        "//federates/sdk",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "place",
    deps = [
        "//federates/sdk",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "playback",
    deps = [
        ":source",
        ":tape",
        ":transcriber",
        "//federates/recorder:recording",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "population",
    deps = [
        ":place",
        ":stored_value",
        ":track",
        "//federates/sdk",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "scene",
    deps = [
        ":engagements",
        ":population",
        "//federates/sdk",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "site",
    deps = [
        ":assets",
        ":frame",
        ":http",
        ":object_table",
        ":source",
        "//model:text",
        "//net:crypto",
        "@lrd_env//:absl",
        "@lrd_env//:crypto",
    ],
)

lrd_library(
    name = "source",
    deps = [
        ":scene",
        "//cli:json",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "stored_value",
    deps = [
        ":place",
        "//federates/sdk",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "tape",
    deps = [
        ":scene",
        "//federates/sdk",
        "//net:bytes",
        "//net:descriptor",
        "//net:files",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_library(
    name = "track",
    deps = [":place"],
)

lrd_library(
    name = "traffic",
    deps = [
        "//net:time",
        "//proto:time_proto",
    ],
)

lrd_library(
    name = "transcriber",
    deps = [
        ":tape",
        "//federates/recorder:recording",
        "//net:status",
        "@lrd_env//:absl",
    ],
)

lrd_test(
    name = "scene_test",
    deps = [
        ":frame",
        ":object_table",
        ":scene",
        ":test_messages",
    ],
)

lrd_test(
    name = "tape_test",
    deps = [
        ":frame",
        ":tape",
        ":test_messages",
    ],
)

lrd_test(
    name = "traffic_test",
    deps = [":traffic"],
)

lrd_python_test(
    name = "monitor_test",
    data = [
        "browser.py",
        "//federates/combat",
        "//federates/dis:files",
        "//federates/python:package",
    ],
)
