#include "services/node/supervisor.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "net/files.h"

namespace lrd::services {
namespace {

constexpr size_t kMaxLineLength = 64 << 10;
constexpr int kEnoughDescriptors = 16 << 10;

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::string DescribeExit(int status) {
  if (WIFSIGNALED(status)) {
    const char* name = sigabbrev_np(WTERMSIG(status));
    return absl::StrCat("it was killed by ",
                        name == nullptr ? "a signal" : absl::StrCat("SIG", name));
  }
  return WEXITSTATUS(status) == 0 ? ""
                                  : absl::StrCat("it exited with status ", WEXITSTATUS(status));
}

// A federate may sit behind a script.
std::vector<pid_t> ChildrenOf(pid_t pid) {
  const std::string list =
      net::ReadFile(absl::StrCat("/proc/", pid, "/task/", pid, "/children"), 1 << 16).value_or("");
  std::vector<pid_t> children;
  for (const std::string_view word : absl::StrSplit(list, ' ')) {
    if (pid_t child = 0; absl::SimpleAtoi(word, &child)) children.push_back(child);
  }
  return children;
}

// SIGKILL cannot be passed on, so it goes to the descendants too.
void Send(int signal, pid_t pid) {
  const std::vector<pid_t> children = signal == SIGKILL ? ChildrenOf(pid) : std::vector<pid_t>();
  kill(pid, signal);
  for (const pid_t child : children) Send(signal, child);
}

// Whether the process is stopped, or one that it started.
bool IsStopped(pid_t pid) {
  const std::string stat = net::ReadFile(absl::StrCat("/proc/", pid, "/stat"), 4096).value_or("");
  const size_t state = stat.rfind(')') + 2;
  if (state < stat.size() && (stat[state] == 'T' || stat[state] == 't')) return true;
  return std::ranges::any_of(ChildrenOf(pid), IsStopped);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Supervisor>> Supervisor::Create(Listener listener) {
  // Each federate takes a terminal, a handle and a connection here.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, kEnoughDescriptors));
    setrlimit(RLIMIT_NOFILE, &files);
  }
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot make a pipe");
  const net::Descriptor guardians_end(ends[0]);
  net::Descriptor lifeline(ends[1]);
  const pid_t guardian = fork();
  if (guardian < 0) return absl::ErrnoToStatus(errno, "cannot start a process");
  if (guardian == 0) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    prctl(PR_SET_NAME, "guardian");  // So that `pkill lrd` leaves it to do its job.
    dup2(ends[0], STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    char byte = 0;
    if (setpgid(0, 0) == 0 && read(STDIN_FILENO, &byte, 1) <= 0) kill(0, SIGKILL);
    _exit(1);
  }
  setpgid(guardian, guardian);
  return std::unique_ptr<Supervisor>(
      new Supervisor(std::move(listener), guardian, std::move(lifeline)));
}

Supervisor::Supervisor(Listener listener, pid_t guardian, net::Descriptor lifeline)
    : listener_(std::move(listener)), guardian_(guardian), lifeline_(std::move(lifeline)) {}

Supervisor::~Supervisor() {
  kill(-guardian_, SIGKILL);
  Signal([](const Process&) { return true; }, SIGKILL);
  for (const Child& child : children_) {
    if (child.pid != 0) waitpid(child.pid, nullptr, 0);
  }
  waitpid(guardian_, nullptr, 0);
}

absl::Status Supervisor::Start(const Process& process, const Command& command) {
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!command.environment.contains(std::string(*entry, strcspn(*entry, "="))))
      variables.emplace_back(*entry);
  }
  for (const auto& [name, value] : command.environment)
    variables.push_back(absl::StrCat(name, "=", value));
  const std::vector<char*> argv = Pointers(arguments);
  const std::vector<char*> envp = Pointers(variables);

  // A terminal, not a pipe, so that programs write each line at once and lose none in a crash.
  termios raw{};
  cfmakeraw(&raw);
  int ours = -1;
  int theirs = -1;
  if (openpty(&ours, &theirs, nullptr, &raw, nullptr) != 0) {
    return absl::ErrnoToStatus(errno, "cannot open a terminal for its output");
  }
  Child child{.process = process, .ending = net::Descriptor(), .output = net::Descriptor(ours)};
  const net::Descriptor terminal(theirs);
  fcntl(ours, F_SETFL, O_NONBLOCK);

  const pid_t parent = getpid();
  child.pid = fork();
  if (child.pid < 0) return absl::ErrnoToStatus(errno, "cannot start a process");
  if (child.pid == 0) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    signal(SIGPIPE, SIG_DFL);
    setpgid(0, guardian_);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(theirs, STDOUT_FILENO);
    dup2(theirs, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    if (getppid() == parent && chdir(command.folder.c_str()) == 0)
      execve(argv[0], argv.data(), envp.data());
    for (const char* part :
         {"cannot run ", arguments[0].c_str(), ": ", strerrordesc_np(errno), "\n"}) {
      if (write(STDERR_FILENO, part, strlen(part)) < 0) break;
    }
    _exit(127);
  }
  child.ending = net::Descriptor(syscall(SYS_pidfd_open, child.pid, 0));
  children_.push_back(std::move(child));
  return absl::OkStatus();
}

void Supervisor::Signal(const std::function<bool(const Process&)>& chosen, int signal) {
  for (const Child& child : children_) {
    if (child.pid != 0 && chosen(child.process)) Send(signal, child.pid);
  }
}

bool Supervisor::AnyRunning(const std::function<bool(const Process&)>& chosen) const {
  return std::ranges::any_of(children_,
                             [&](const Child& c) { return c.pid != 0 && chosen(c.process); });
}

std::vector<std::pair<Supervisor::Process, pid_t>> Supervisor::Running() const {
  std::vector<std::pair<Process, pid_t>> running;
  for (const Child& child : children_) {
    if (child.pid != 0) running.emplace_back(child.process, child.pid);
  }
  return running;
}

std::vector<int> Supervisor::descriptors() const {
  std::vector<int> open;
  for (const Child& child : children_) {
    if (child.output.valid()) open.push_back(child.output.get());
    if (child.ending.valid()) open.push_back(child.ending.get());
  }
  return open;
}

void Supervisor::Poll() {
  for (Child& child : children_) {
    int status = 0;
    const bool ended = child.pid != 0 && waitpid(child.pid, &status, WNOHANG) == child.pid;
    ReadOutput(child, ended);
    if (!ended) continue;
    child.pid = 0;
    child.ending = net::Descriptor();
    listener_.on_exit(child.process, DescribeExit(status));
  }
  std::erase_if(children_,
                [](const Child& child) { return child.pid == 0 && !child.output.valid(); });
}

void Supervisor::ReadOutput(Child& child, bool last) {
  std::string& text = child.partial_line;
  // Bounded, so that one chatty process cannot keep us from the others.
  for (int reads = 0; child.output.valid() && reads < 64; ++reads) {
    char block[4096];
    const ssize_t size = read(child.output.get(), block, sizeof block);
    if (size < 0 && errno == EAGAIN) break;
    if (size <= 0) {
      child.output = net::Descriptor();
      last = true;
      break;
    }
    text.append(block, size);
    size_t begin = 0;
    for (size_t end = 0; (end = text.find('\n', begin)) != std::string::npos; begin = end + 1) {
      listener_.on_line(child.process, std::string_view(text).substr(begin, end - begin));
    }
    text.erase(0, begin);
    if (text.size() > kMaxLineLength) listener_.on_line(child.process, std::exchange(text, ""));
  }
  if (last && !text.empty()) listener_.on_line(child.process, std::exchange(text, ""));
}

void Supervisor::LookForSuspensions() {
  for (Child& child : children_) {
    if (child.pid == 0) continue;
    // Twice in a row, because a traced process is stopped for a moment all the time.
    const bool stopped = IsStopped(child.pid);
    const bool suspended = std::exchange(child.seen_stopped, stopped) && stopped;
    if (std::exchange(child.suspended, suspended) != suspended)
      listener_.on_suspension(child.process, suspended);
  }
}

}  // namespace lrd::services
