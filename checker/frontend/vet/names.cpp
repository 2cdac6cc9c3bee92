#include "frontend/vet/names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/vet/advice.hpp"
#include "support/text.hpp"

namespace vervet::vet {

void fail_redeclared(const Span& name, const Span& first) {
  throw InputError(name, fmt::format("'{}' is already declared", name.text()),
                   fmt::format("see {}, and choose another name", to_string(first.location())));
}

void Names::declare_global(const Span& name, Meaning meaning) {
  const auto [entry, is_new] = globals_.emplace(name.text(), Entry{meaning, name});
  if (!is_new) fail_redeclared(name, entry->second.declared_at);
}

void Names::declare_local(const Span& name, Meaning meaning) {
  if (name.text() == "_") return;
  if (const auto global = globals_.find(name.text()); global != globals_.end()) {
    const Meaning& hidden = global->second.meaning;
    if (std::holds_alternative<const ir::Variable*>(hidden) || std::holds_alternative<const ir::Node*>(hidden)) {
      fail_redeclared(name, global->second.declared_at);
    }
  }
  const auto [entry, is_new] = locals_.emplace(name.text(), Entry{meaning, name});
  if (!is_new) fail_redeclared(name, entry->second.declared_at);
  local_order_.push_back(name.text());
}

void Names::declare_members(const ir::Type* enum_type) {
  for (const std::string& member : enum_type->names) members_[member].push_back(enum_type);
}

void Names::give_up_on(const Span& name, bool is_local) {
  if (globals_.contains(name.text()) || locals_.contains(name.text())) return;
  is_local ? declare_local(name, Broken{}) : declare_global(name, Broken{});
}

std::span<const ir::Type* const> Names::enums_with(std::string_view member) const {
  const auto entry = members_.find(member);
  return entry == members_.end() ? std::span<const ir::Type* const>() : entry->second;
}

bool Names::is_value(std::string_view name) const {
  return find<ir::Variable>(name) != nullptr || find<ir::Node>(name) != nullptr || members_.contains(name) ||
         name == "true" || name == "false" || name == "none";
}

void Names::fail_unknown(const Span& name, std::string_view what, std::vector<std::string> also_known) const {
  const std::string message = fmt::format("unknown {} '{}'", what, name.text());
  if (const auto later = foreseen_.find(name.text()); later != foreseen_.end() && !globals_.contains(name.text())) {
    throw InputError(name, message,
                     fmt::format("a name must be declared before its use, and this one is declared at {}",
                                 to_string(later->second.location())));
  }
  if (const std::string hint = advise(advice_on_names, what, name.text()); !hint.empty())
    throw InputError(name, message, hint);
  for (const auto* table : {&locals_, &globals_}) {
    for (const auto& entry : *table) also_known.emplace_back(entry.first);
  }
  for (const auto& entry : members_) also_known.emplace_back(entry.first);
  std::ranges::sort(also_known);
  throw InputError(name, message, suggest(name.text(), also_known));
}

Names::Scope::~Scope() {
  for (; names_.local_order_.size() > size_; names_.local_order_.pop_back()) {
    names_.locals_.erase(names_.local_order_.back());
  }
}

}  // namespace vervet::vet
