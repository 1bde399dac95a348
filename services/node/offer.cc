#include "services/node/offer.h"

#include <sys/stat.h>

#include "absl/strings/str_cat.h"
#include "net/time.h"

namespace lrd::services {

Offer::Offer(const Catalogue& catalogue, const std::string& name, const net::Interface& interface)
    : catalogue_(catalogue), builds_(catalogue.entries.size()) {
  bare_.set_name(name);
  bare_.set_host(net::Address{interface.ip}.Host());
  bare_.set_slots(catalogue.slots.value_or(1));
  bare_.mutable_labels()->insert(catalogue.labels.begin(), catalogue.labels.end());
}

v1::Node Offer::Make() {
  v1::Node node = bare_;
  for (size_t i = 0; i < builds_.size(); ++i) {
    const Catalogue::Entry& entry = catalogue_.entries[i];
    std::string files;
    for (const std::string& word : entry.command.arguments) {
      if (struct stat facts{};
          word.starts_with('/') && stat(word.c_str(), &facts) == 0 && S_ISREG(facts.st_mode)) {
        absl::StrAppend(&files, facts.st_size, " ", facts.st_ctim.tv_sec, ".",
                        facts.st_ctim.tv_nsec, " ");
      }
    }
    Build& build = builds_[i];
    if (!build.next.valid() && std::exchange(build.files, files) != files) {
      build.next = std::async(std::launch::async, [&entry] {
        return BuildOf(entry.command, entry.recipe).value_or("unreadable");
      });
    }
    if (build.next.valid() &&
        (build.hash.empty() || build.next.wait_for(Duration(0)) == std::future_status::ready))
      build.hash = build.next.get();
    (*node.add_models() = entry.model).set_build(build.hash.empty() ? "unreadable" : build.hash);
  }
  return node;
}

}  // namespace lrd::services
