#include "tests/integration/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <regex>
#include <stdexcept>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "net/files.h"
#include "net/time.h"

namespace lrd::testing {

// The credential and all state are then the test's own, and not the user's.
[[gnu::constructor]] static void UseOwnHome() { setenv("HOME", ::testing::TempDir().c_str(), 1); }

std::string Runfile(const std::string& path) { return std::filesystem::absolute(path); }

std::string ScratchPath(const std::string& name) {
  const auto* test = ::testing::UnitTest::GetInstance()->current_test_info();
  const std::string folder = absl::StrCat(::testing::TempDir(), test->name());
  std::filesystem::create_directories(folder);
  return absl::StrCat(folder, "/", name);
}

std::string WriteScratchFile(const std::string& name, const std::string& text) {
  std::ofstream(ScratchPath(name)) << text;
  return ScratchPath(name);
}

std::string Contents(const std::string& path) { return net::ReadFile(path, 64 << 20).value(); }

void WaitUntil(const std::string& what, const std::function<bool()>& condition) {
  for (const Instant deadline = Now() + std::chrono::minutes(3); !condition();) {
    if (Now() > deadline) throw std::runtime_error("gave up waiting for " + what);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

Process::Process(const Words& command) : name_(absl::StrJoin(command, " ")) {
  static std::atomic<int> count = 0;
  log_ = ScratchPath(absl::StrCat("process-", ++count));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 1, (log_ + ".out").c_str(), O_CREAT | O_WRONLY, 0600);
  posix_spawn_file_actions_addopen(&actions, 2, (log_ + ".err").c_str(), O_CREAT | O_WRONLY, 0600);
  Words words = command;
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  const int error = posix_spawnp(&pid_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + name_);
}

Process::~Process() {
  if (!HasEnded()) {
    Signal(SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  if (::testing::Test::HasFailure() || std::uncaught_exceptions() > 0) {
    std::cout << "$ " << name_ << "\n" << err() << out();
  }
}

bool Process::HasEnded() {
  if (int status = 0; status_ < 0 && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_ >= 0;
}

std::string Process::WaitFor(const std::string& pattern) {
  const std::regex regex(pattern);
  std::string text;
  std::smatch match;
  WaitUntil(pattern, [&] {
    const bool ended = HasEnded();
    text = out() + err();
    if (std::regex_search(text, match, regex)) return true;
    if (ended) throw std::runtime_error("it ended without printing " + pattern);
    return false;
  });
  return match[1];
}

int Process::Wait() {
  WaitUntil("the end of " + name_, [&] { return HasEnded(); });
  return status_;
}

void Process::Signal(int signal) const { kill(pid_, signal); }

Json Process::json() {
  Wait();
  return Json::parse(out());
}

Words Lrd(Words arguments) {
  arguments.insert(arguments.begin(), Runfile("cli/lrd"));
  return arguments;
}

Words OnHost(int host, Words command) {
  command.insert(command.begin(), {Runfile("tools/hosts.sh"), "on", absl::StrCat(host)});
  return command;
}

void Hosts(Words arguments) {
  arguments.insert(arguments.begin(), Runfile("tools/hosts.sh"));
  if (Process process(arguments); process.Wait() != 0) throw std::runtime_error("hosts.sh failed");
}

Json Member(const Json& federation, const std::string& name) {
  for (const Json& member : federation.at("federates")) {
    if (member.at("name") == name) return member;
  }
  throw std::runtime_error("no federate is named " + name);
}

}  // namespace lrd::testing
