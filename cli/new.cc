#include "cli/new.h"

#include <filesystem>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "cli/console.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::cli {
namespace {

namespace fs = std::filesystem;

constexpr char kCmake[] = R"(cmake_minimum_required(VERSION 3.16)
project(hello CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# For an LRD in another place, run cmake with -DCMAKE_PREFIX_PATH=FOLDER.
find_package(lrd REQUIRED%s)
add_executable(hello hello.cc)
target_link_libraries(hello lrd::lrd)
)";

// Of the archive or the build that this program belongs to. Empty for the wheel's.
std::string FindSdk() {
  const fs::path above = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  for (const fs::path& folder : {above, above / "federates/sdk/kit"}) {
    if (std::error_code ignored; fs::exists(folder / "lib/cmake/lrd", ignored)) return folder;
  }
  return "";
}

}  // namespace

absl::Status WriteNewFederation(const std::string& language, const std::string& folder) {
  const std::map<std::string, std::string> examples = {
#include "federates/examples/templates.inc"
  };
  const bool cpp = language == "cpp";
  const std::string source = cpp ? "hello.cc" : "hello.py";
  std::map<std::string, std::string> files = {
      {source, examples.at(source)},
      {"federation.yaml",
       absl::StrReplaceAll(examples.at("hello.yaml"),
                           {{"./hello", cpp ? "./build/hello" : "python3, hello.py"}})}};
  const std::string sdk = FindSdk();
  if (cpp)
    files["CMakeLists.txt"] =
        absl::StrFormat(kCmake, sdk.empty() ? "" : absl::StrCat(" HINTS [==[", sdk, "]==]"));
  for (const auto& [name, text] : files) {
    if (std::error_code ignored; fs::exists(fs::symlink_status(fs::path(folder) / name, ignored))) {
      return absl::InvalidArgumentError(
          absl::StrCat(folder, " has a ", name, " already; choose another folder"));
    }
  }
  LRD_RETURN_IF_ERROR(net::MakeFolder(folder));
  for (const auto& [name, text] : files)
    LRD_RETURN_IF_ERROR(net::AppendToFile(fs::path(folder) / name, text));
  absl::PrintF("To run it:\n\n  cd %s\n%s  lrd run federation.yaml\n", ShellWord(folder),
               cpp ? "  cmake -B build && cmake --build build\n" : "");
  if (cpp && sdk.empty())
    absl::PrintF(
        "\nThe C++ SDK is in LRD's archive; give its folder to cmake in CMAKE_PREFIX_PATH.\n");
  if (!cpp && !sdk.empty()) absl::PrintF("\npython3 needs LRD's wheel: pip install lrd-*.whl\n");
  return absl::OkStatus();
}

}  // namespace lrd::cli
