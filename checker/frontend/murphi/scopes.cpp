#include "frontend/murphi/scopes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace vervet::murphi {

void Scopes::declare(const Span& name, Meaning meaning) {
  const auto [entry, is_new] = tables_.back().try_emplace(name.text(), name, meaning);
  if (is_new) return;
  throw InputError(name, fmt::format("'{}' is already declared", name.text()),
                   "see " + to_string(entry->second.first.location()));
}

void Scopes::declare_broken(const Span& name) { tables_.back().try_emplace(name.text(), name, Meaning{}); }

const Meaning* Scopes::find(const Span& name) const {
  for (auto table = tables_.rbegin(); table != tables_.rend(); ++table) {
    const auto entry = table->find(name.text());
    if (entry == table->end()) continue;
    if (entry->second.second.index() == 0) throw InputError(std::vector<Diagnostic>{});
    return &entry->second.second;
  }
  return nullptr;
}

const Meaning& Scopes::get(const Span& name, std::string_view what) const {
  if (const Meaning* meaning = find(name)) return *meaning;
  std::vector<std::string> known{"boolean", "true", "false"};
  for (const auto& table : tables_) {
    for (const auto& entry : table) known.emplace_back(entry.first);
  }
  std::ranges::sort(known);
  const auto later = declared_later_.find(name.text());
  throw InputError(name, fmt::format("unknown {} '{}'", what, name.text()),
                   later == declared_later_.end()
                       ? suggest(name.text(), known)
                       : "it is declared only later, at " + to_string(later->second.location()));
}

bool spells(const Span& text, std::string_view word) {
  return std::ranges::equal(text.text(), word, {}, [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
}

}  // namespace vervet::murphi
