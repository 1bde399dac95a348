"""Runs clang-tidy as a build action, so that Bazel repeats it only for what changed."""

load("@lrd_env//:prefix.bzl", "PREFIX")

def _clang_tidy_impl(target, ctx):
    if CcInfo not in target:
        return []
    context = cc_common.merge_compilation_contexts(compilation_contexts = [
        dep[CcInfo].compilation_context
        for dep in [target] + getattr(ctx.rule.attr, "implementation_deps", [])
    ])
    flags = ["-std=c++20", "-DNDEBUG", "-isystem", PREFIX + "/include", "-I."]
    flags += ["--gcc-toolchain=" + PREFIX, "--target=x86_64-conda-linux-gnu"]
    flags.append("--sysroot=%s/x86_64-conda-linux-gnu/sysroot" % PREFIX)

    # Generated headers are not ours to lint.
    flags += ["-isystem", ctx.bin_dir.path]
    flags += ["-I" + path for path in context.system_includes.to_list()]
    stamps = []
    for source in ctx.rule.files.srcs:
        if not source.is_source or source.extension != "cc":
            continue
        stamp = ctx.actions.declare_file("%s.%s.tidy" % (ctx.label.name, source.short_path.replace("/", "_")))
        ctx.actions.run_shell(
            inputs = depset([source, ctx.file._config], transitive = [context.headers]),
            outputs = [stamp],
            command = '"$@" >{0} 2>&1 || {{ cat {0}; exit 1; }}'.format(stamp.path),
            arguments = [PREFIX + "/bin/clang-tidy", "--quiet", source.path, "--"] + flags,
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(tidy = depset(stamps))]

clang_tidy = aspect(
    _clang_tidy_impl,
    attrs = {"_config": attr.label(default = "//:.clang-tidy", allow_single_file = True)},
)
