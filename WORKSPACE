workspace(name = "lrd")

load("//tools:repositories.bzl", "lrd_repositories")

lrd_repositories()
