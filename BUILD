exports_files([
    ".clang-tidy",
    "conftest.py",
    "dev",
    "README.md",
])

# What `./dev build` leaves in bazel-bin.
filegroup(
    name = "product",
    srcs = [
        "//cli:lrd",
        "//federates/combat",
        "//federates/dis:files",
        "//federates/examples",
        "//federates/python:package",
        "//federates/sdk:kit",
    ],
)
