exports_files([
    ".clang-tidy",
    "README.md",
])

# What `./dev build` leaves in bazel-bin.
filegroup(
    name = "product",
    srcs = [
        "//cli:lrd",
        "//federates/combat",
        "//federates/examples",
        "//federates/sdk:kit",
    ],
)
