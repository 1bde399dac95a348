load("//tools:rules.bzl", "lrd_binary", "lrd_copies", "lrd_library")

package(default_visibility = [
    "//federates/gateway:__pkg__",
    "//tools:above_products",
])

exports_files(["hello.cc"])

genrule(
    name = "gateway_python",
    srcs = ["//proto:gateway.proto"],
    outs = [
        "gateway_pb2.py",
        "gateway_pb2.pyi",
    ],
    cmd = "$(location @lrd_env//:protoc) -Iproto --python_out=$(RULEDIR) --pyi_out=$(RULEDIR) $<",
    tools = ["@lrd_env//:protoc"],
)

# What `lrd new` writes.
genrule(
    name = "templates",
    srcs = [
        "hello.cc",
        "hello.py",
        "hello.yaml",
    ],
    outs = ["templates.inc"],
    cmd = """for file in $(SRCS); do
      printf '{"%s", R"end(' $${file##*/}; cat $$file; echo ')end"},'
    done >$@""",
)

cc_library(
    name = "templates_inc",
    textual_hdrs = ["templates.inc"],
)

filegroup(
    name = "examples",
    srcs = [
        ":control_loop",
        ":files",
        ":gateway_python",
        ":hello",
        ":lanchester",
    ],
)

lrd_copies(
    name = "files",
    srcs = glob([
        "*.py",
        "*.yaml",
    ]),
)

lrd_binary(
    name = "hello",
    deps = ["//federates/sdk"],
)

lrd_library(
    name = "spring",
)

lrd_binary(
    name = "control_loop",
    deps = [
        ":spring",
        "//federates/sdk",
    ],
)

lrd_binary(
    name = "lanchester",
    deps = ["//federates/sdk"],
)
