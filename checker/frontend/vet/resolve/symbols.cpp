#include "frontend/vet/resolve/symbols.hpp"

namespace vervet::vet {

Symbol& SymbolTable::add(Symbol::Kind kind, const Syntax& declaration, size_t position) {
  Symbol& symbol = symbols_.emplace_back(Symbol{kind, &declaration, position});
  add_use(declaration.word, symbol);
  return symbol;
}

void SymbolTable::add_use(const Span& name, const Symbol& symbol) { uses_[name.file][name.end] = {name, &symbol}; }

const Symbol* SymbolTable::at(const SourceFile* file, uint32_t offset) const {
  const auto in_file = uses_.find(file);
  if (in_file == uses_.end()) return nullptr;
  const auto use = in_file->second.upper_bound(offset);
  return use != in_file->second.end() && use->second.first.begin <= offset ? use->second.second : nullptr;
}

std::vector<Span> SymbolTable::uses_of(const Symbol& symbol) const {
  std::vector<Span> names;
  for (const auto& [file, uses] : uses_) {
    for (const auto& [end, use] : uses) {
      if (use.second == &symbol) names.push_back(use.first);
    }
  }
  return names;
}

}  // namespace vervet::vet
