// Scopes: what each name means at the point that the second pass has reached.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "frontend/vet/resolve/symbols.hpp"

namespace vervet::vet {

class Names {
 public:
  explicit Names(SymbolTable& symbols) : symbols_(symbols) {}

  /// From now on, only what is declared before this declaration is in scope.
  void move_to(size_t position) { position_ = position; }
  /// Adds what a top-level declaration names. It is unresolved, and its name may yet prove to be taken.
  Symbol& announce(Symbol::Kind kind, const Syntax& declaration);
  void refuse_if_redeclared(const Symbol& announced);
  /// Adds a member of an enum, or a field of a record.
  void declare_part(const ir::Type* whole, const Syntax& declaration, size_t index);
  const Symbol& declare_local(const Syntax& declaration, const ir::Variable* variable);
  /// Brings a local into the current scope.
  void enter(const Symbol& local);
  /// Says that text with an error may have declared this name, or any name. It is then no error to use it.
  void suspect(std::string_view name) { suspected_.insert(name); }
  void suspect_every_name() { suspects_every_name_ = true; }

  // These three fail quietly for a symbol that is not resolved.
  const Symbol* find_global(std::string_view name, Symbol::Kind kind) const;
  /// A local, a state variable or a constant.
  const Symbol* find_value(std::string_view name) const;
  /// An action may be declared further down.
  const Symbol& action(const Span& name);

  const Symbol* find_part(const ir::Type* whole, std::string_view name) const;
  /// The member or field, or an error.
  const Symbol& part(const ir::Type* whole, const Span& name);
  /// The members of this name, in all enums.
  std::vector<const Symbol*> members_named(std::string_view name) const;
  const Symbol* declared_later(std::string_view name) const;
  bool is_value(std::string_view name) const;
  bool is_action(std::string_view name) const;
  std::vector<const Symbol*> in_scope() const;

  /// Adds a use to the table.
  const Symbol& use(const Span& name, const Symbol& symbol);
  /// After an error in a node, adds the uses that were not reached, as far as scopes alone tell.
  /// A local that the node declares stays in scope, unresolved.
  void salvage(const Syntax& syntax);

  void fail_quietly_if_suspected(std::string_view name) const;
  /// Throws "unknown `what`", with the best advice that there is.
  [[noreturn]] void fail_unknown(const Span& name, std::string_view what, std::vector<std::string> also_known) const;

  /// The locals declared while this lives end with it.
  class Scope {
   public:
    explicit Scope(Names& names) : names_(names), size_(names.local_order_.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Names& names_;
    size_t size_;
  };

 private:
  using Table = std::unordered_map<std::string_view, const Symbol*>;

  Table& table_for(Symbol::Kind kind);
  const Symbol* visible(const Table& table, std::string_view name) const;
  const Symbol* would_be_hidden_by_local(std::string_view name) const;
  void salvage_local(const Syntax& declaration);
  void salvage_use(const Syntax& use);

  SymbolTable& symbols_;
  size_t position_ = 0;
  Table globals_;
  Table actions_;
  Table properties_;
  Table locals_;
  std::vector<std::string_view> local_order_;
  std::unordered_map<std::string_view, std::vector<const Symbol*>> members_;
  std::unordered_map<const ir::Type*, Table> parts_;
  std::unordered_set<std::string_view> suspected_;
  bool suspects_every_name_ = false;
};

[[noreturn]] void fail_redeclared(const Span& name, const Span& first);
/// Gives up on something that depends on an error which has been reported already.
[[noreturn]] void fail_quietly();

}  // namespace vervet::vet
