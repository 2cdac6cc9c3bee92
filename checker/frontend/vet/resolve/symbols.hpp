// What a model declares, and the table of uses: which declaration each name in the text stands for.
#pragma once

#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "frontend/vet/syntax/tree.hpp"
#include "ir/model.hpp"

namespace vervet::vet {

struct Term;

struct Symbol {
  enum class Kind : uint8_t { Constant, Type, Member, Field, StateVariable, Local, Function, Action, Property };

  Kind kind = Kind::Local;
  /// Its `word` is the name, and its `text` the description.
  const Syntax* declaration = nullptr;
  /// Which of the model's declarations it is, or is inside.
  size_t position = 0;
  /// Whether its declaration was checked. Using one that was not fails quietly, so that a mistake is reported once.
  bool resolved = false;
  /// The type that it is, has, or returns.
  const ir::Type* type = nullptr;
  const ir::Node* literal = nullptr;
  const ir::Variable* variable = nullptr;
  const ir::Function* function = nullptr;
  /// What an importer has put for a variable of a copy. `variable` is then the one that it is part of.
  const Term* place = nullptr;
  /// Which member, field or action it is.
  size_t index = 0;

  const Span& name() const { return declaration->word; }
};

class SymbolTable {
 public:
  Symbol& add(Symbol::Kind kind, const Syntax& declaration, size_t position);
  void add_use(const Span& name, const Symbol& symbol);

  /// What the name that covers this byte of the file declares or uses, if anything.
  const Symbol* at(const SourceFile* file, uint32_t offset) const;
  /// Where the symbol is named, its declaration included.
  std::vector<Span> uses_of(const Symbol& symbol) const;

 private:
  std::deque<Symbol> symbols_;
  /// By the file and the end of the name.
  std::map<const SourceFile*, std::map<uint32_t, std::pair<Span, const Symbol*>>> uses_;
};

}  // namespace vervet::vet
