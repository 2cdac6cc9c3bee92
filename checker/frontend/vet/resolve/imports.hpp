// The part of the second pass that knows of `import … with` and `import … as`. Each function is about the declaration
// that is being checked.
#pragma once

#include <map>
#include <span>

#include "frontend/vet/resolve/context.hpp"
#include "ir/load_options.hpp"

namespace vervet::vet {

class Imports {
 public:
  Imports(Context& context, const Declarations& declarations) : context_(context), declarations_(declarations) {}

  /// The value that an importer gives this constant, if one does.
  const Term* replaced_constant(Expected expected);
  /// The place that an importer puts for this variable, if one does.
  const Term* replaced_variable(const Type* type);
  /// Gives a type's symbol the type that another copy made of the same declaration, if no constant makes them differ.
  /// Copies can then exchange its values. Returns whether it did.
  bool share_type(Symbol& symbol);
  /// Each namespace may have one `init`. The model's start runs them all, in order, and has all their parameters.
  void add_init(const Program::Action& init);
  /// Refuses a `with` that can have no effect. There is a symbol, or null, for each of the model's declarations.
  void check_import(std::span<Symbol* const> symbols, const ir::LoadOptions& options);

 private:
  const Replacement* replacement_here() const;

  Context& context_;
  const Declarations& declarations_;
  std::map<const Syntax*, std::vector<const Symbol*>> types_;
  std::vector<std::pair<const Namespace*, Program::Action>> inits_;
};

}  // namespace vervet::vet
