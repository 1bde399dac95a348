workspace(name = "lrd")

load("//tools:repositories.bzl", "lrd_repositories")
load("//tools:rti.bzl", "rti_repository")

lrd_repositories()

rti_repository(name = "lrd_rti")
