#include "services/node/offer.h"

#include <sys/stat.h>

#include "absl/strings/str_cat.h"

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
      if (struct stat facts{}; word.starts_with('/') && stat(word.c_str(), &facts) == 0) {
        absl::StrAppend(&files, facts.st_size, " ", facts.st_ctim.tv_sec, ".",
                        facts.st_ctim.tv_nsec, " ");
      }
    }
    if (std::exchange(builds_[i].files, files) != files)
      builds_[i].hash = BuildOf(entry.command).value_or("unreadable");
    (*node.add_models() = entry.model).set_build(builds_[i].hash);
  }
  return node;
}

}  // namespace lrd::services
