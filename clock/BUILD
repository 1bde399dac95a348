load("//tools:rules.bzl", "lrd_library")

package(default_visibility = ["//tools:above_protocols"])
