load("//tools:rules.bzl", "lrd_fuzzer", "lrd_library")

package(default_testonly = True)

lrd_library(
    name = "victim",
    deps = [
        "//federates/sdk/core:engine",
        "//multicast:frames",
        "//multicast:link",
        "//net:seal",
    ],
)

lrd_fuzzer(
    name = "datagram_fuzzer",
    deps = [
        ":victim",
        "//clock:packets",
        "//net:bytes",
    ],
)

lrd_fuzzer(
    name = "record_fuzzer",
    deps = [
        ":victim",
        "//net:bytes",
    ],
)
