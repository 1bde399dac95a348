#include "model/fom_file.h"

#include <algorithm>
#include <pugixml.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "net/files.h"
#include "net/status.h"

namespace lrd::model {
namespace {

using Node = pugi::xml_node;

constexpr size_t kMaxFileSize = 64 << 20;
constexpr int kMaxDepth = 64;
constexpr size_t kMaxNameSize = 255;
constexpr size_t kMaxPathSize = 1024;
constexpr size_t kMaxClasses = 100'000;

// Whatever prefix its namespace has.
bool IsNamed(Node node, std::string_view wanted) {
  const std::string_view name = node.name();
  return absl::EqualsIgnoreCase(name.substr(name.find(':') + 1), wanted);
}

std::vector<Node> Children(Node parent, std::string_view name) {
  std::vector<Node> found;
  for (const Node child : parent.children()) {
    if (IsNamed(child, name)) found.push_back(child);
  }
  return found;
}

// The form of 2000 has attributes where the later ones have elements. Of several, all are given.
std::string Property(Node node, const char* name) {
  std::string text(absl::StripAsciiWhitespace(node.attribute(name).value()));
  for (const Node child : node.children()) {
    if (IsNamed(child, name))
      absl::StrAppend(&text, text.empty() ? "" : ",",
                      absl::StripAsciiWhitespace(child.text().get()));
  }
  return text;
}

// "NA" stands for nothing, except as a name.
std::string Optional(Node node, const char* name) {
  const std::string text = Property(node, name);
  return text == "NA" ? "" : text;
}

class Module {
 public:
  Module(std::string path, ObjectModel* model) : path_(std::move(path)), model_(*model) {}

  absl::Status Read(const std::string& text) {
    if (text.size() > kMaxFileSize)
      return absl::InvalidArgumentError(
          absl::StrCat(path_, " has more than ", kMaxFileSize, " bytes"));
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size());
    // Offsets count in the UTF-8 that the parser has made. For other encodings, lines are close.
    const size_t width =
        parsed.encoding == pugi::encoding_utf16_le || parsed.encoding == pugi::encoding_utf16_be
            ? 2
            : 1;
    for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos; ++at)
      line_ends_.push_back(at / width);
    if (!document.document_element() &&
        (absl::StrContainsIgnoreCase(text, "(FED") || absl::EndsWithIgnoreCase(path_, ".fed"))) {
      return absl::InvalidArgumentError(
          absl::StrCat(path_, " is an HLA 1.3 .fed file; LRD reads only the XML of IEEE 1516"));
    }
    if (!parsed)
      return absl::InvalidArgumentError(absl::StrCat(
          PlaceOf(parsed.offset), ": this is not well-formed XML: ", parsed.description()));
    const Node root = document.document_element();
    if (!IsNamed(root, "objectModel"))
      return Fail(
          root, absl::StrCat("an object model begins with <objectModel>, not <", root.name(), ">"));
    for (const Node section : Children(root, "objects"))
      LRD_RETURN_IF_ERROR(ReadClasses(section, /*objects=*/true, "", 0));
    for (const Node section : Children(root, "interactions"))
      LRD_RETURN_IF_ERROR(ReadClasses(section, /*objects=*/false, "", 0));
    for (const Node section : Children(root, "dataTypes")) {
      for (const Node table : section.children()) {
        for (const Node type : table.children()) LRD_RETURN_IF_ERROR(ReadDataType(type));
      }
    }
    return absl::OkStatus();
  }

 private:
  std::string PlaceOf(ptrdiff_t offset) const {
    return absl::StrCat(path_, ":",
                        std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin() + 1);
  }
  std::string PlaceOf(Node node) const { return PlaceOf(node.offset_debug()); }
  absl::Status Fail(Node node, std::string_view message) const {
    return absl::InvalidArgumentError(absl::StrCat(PlaceOf(node), ": ", message));
  }

  absl::StatusOr<std::string> NameOf(Node node) const {
    std::string name = Property(node, "name");
    if (!name.empty() && name.size() <= kMaxNameSize &&
        name.find_first_of("., \t\r\n") == std::string::npos)
      return name;
    return Fail(node,
                absl::StrCat("<", node.name(),
                             "> needs one name of up to 255 bytes, with no dot or space in it"));
  }

  absl::StatusOr<std::string> OrderOf(Node node) const {
    const std::string order = Optional(node, "order");
    for (const char* known : {"", "Receive", "TimeStamp"}) {
      if (absl::EqualsIgnoreCase(order, known)) return known;
    }
    return Fail(node, absl::StrCat("the order '", order, "' is neither Receive nor TimeStamp"));
  }

  absl::Status ReadClasses(Node parent, bool objects, const std::string& prefix, int depth) {
    for (const Node node : Children(parent, objects ? "objectClass" : "interactionClass")) {
      if (depth == kMaxDepth)
        return Fail(node, absl::StrCat("classes may be nested at most ", kMaxDepth, " deep"));
      LRD_ASSIGN_OR_RETURN(const std::string name, NameOf(node));
      if (prefix.size() + name.size() > kMaxPathSize ||
          model_.object_classes.size() + model_.interaction_classes.size() >= kMaxClasses) {
        return Fail(node,
                    absl::StrCat("a model may have ", kMaxClasses,
                                 " classes, with dotted names of up to ", kMaxPathSize, " bytes"));
      }
      ObjectModel::Class added{.name = prefix + name,
                               .transportation = Optional(node, "transportation"),
                               .place = PlaceOf(node)};
      LRD_ASSIGN_OR_RETURN(added.order, OrderOf(node));
      for (const Node entry : Children(node, objects ? "attribute" : "parameter")) {
        ObjectModel::Member& member = added.members.emplace_back();
        member = {.data_type = Optional(entry, "dataType"),
                  .transportation = Optional(entry, "transportation"),
                  .place = PlaceOf(entry)};
        LRD_ASSIGN_OR_RETURN(member.name, NameOf(entry));
        LRD_ASSIGN_OR_RETURN(member.order, OrderOf(entry));
      }
      LRD_RETURN_IF_ERROR(objects ? model_.AddObjectClass(std::move(added))
                                  : model_.AddInteractionClass(std::move(added)));
      LRD_RETURN_IF_ERROR(ReadClasses(node, objects, absl::StrCat(prefix, name, "."), depth + 1));
    }
    return absl::OkStatus();
  }

  absl::Status ReadDataType(Node node) {
    DataType type{.encoding = Property(node, "encoding"), .place = PlaceOf(node)};
    const auto tight = [](std::string text) {
      std::erase_if(text, absl::ascii_isspace);
      return text;
    };
    if (IsNamed(node, "basicData")) {
      type.kind = "basic";
      absl::StrAppend(&type.encoding, " ", Property(node, "interpretation"));
      type.bits = Property(node, "size");
      type.endian = absl::AsciiStrToLower(Property(node, "endian"));
    } else if (IsNamed(node, "simpleData") || IsNamed(node, "referenceDataType")) {
      type.kind = IsNamed(node, "simpleData") ? "simple" : "reference";
      type.base = Optional(node, "representation");
    } else if (IsNamed(node, "enumeratedData")) {
      type.kind = "enumerated";
      type.base = Optional(node, "representation");
      for (const Node each : Children(node, "enumerator")) {
        type.parts.push_back({.name = Property(each, "name"),
                              .values = tight(Property(each, "value") + Property(each, "values"))});
      }
    } else if (IsNamed(node, "arrayData")) {
      type.kind = "array";
      type.base = Optional(node, "dataType");
      type.cardinality = tight(Property(node, "cardinality"));
    } else if (IsNamed(node, "fixedRecordData")) {
      type.kind = "record";
      for (const Node each : Children(node, "field"))
        type.parts.push_back({Property(each, "name"), Optional(each, "dataType")});
    } else if (IsNamed(node, "variantRecordData")) {
      type.kind = "variant";
      type.base = Optional(node, "dataType");
      type.discriminant = Property(node, "discriminant");
      for (const Node each : Children(node, "alternative")) {
        type.parts.push_back({Optional(each, "name"), Optional(each, "dataType"),
                              tight(Property(each, "enumerator"))});
      }
    } else {
      return absl::OkStatus();
    }
    LRD_ASSIGN_OR_RETURN(const std::string name, NameOf(node));
    return model_.AddDataType(name, std::move(type));
  }

  const std::string path_;
  ObjectModel& model_;
  std::vector<ptrdiff_t> line_ends_;
};

}  // namespace

absl::StatusOr<ObjectModel> ReadObjectModel(const std::vector<std::string>& paths) {
  std::vector<FomModule> modules;
  for (const std::string& path : paths) {
    LRD_ASSIGN_OR_RETURN(std::string text, net::ReadFile(path, kMaxFileSize));
    modules.push_back({path, std::move(text)});
  }
  return ReadObjectModel(modules);
}

absl::StatusOr<ObjectModel> ReadObjectModel(const std::vector<FomModule>& modules) {
  ObjectModel model;
  for (const auto& [name, text] : modules) LRD_RETURN_IF_ERROR(Module(name, &model).Read(text));
  LRD_RETURN_IF_ERROR(model.Check());
  return model;
}

}  // namespace lrd::model
