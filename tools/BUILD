exports_files(["hosts.sh"])

# The layers, from the top. A package is visible to the layers above it, and to the tests.

package_group(
    name = "above_products",
    packages = [
        "//",
        "//cli/...",
        "//tests/...",
    ],
)

package_group(
    name = "above_protocols",
    includes = [":above_products"],
    packages = [
        "//federates/...",
        "//services/...",
    ],
)

package_group(
    name = "above_net",
    includes = [":above_protocols"],
    packages = [
        "//clock/...",
        "//model/...",
        "//multicast/...",
        "//proto/...",
    ],
)
