// Scopes: what each name means at the point that the second pass has reached.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "frontend/vet/resolve/sources.hpp"
#include "frontend/vet/resolve/symbols.hpp"

namespace vervet::vet {

class Names {
 public:
  Names(SymbolTable& symbols, const Declarations& declarations) : symbols_(symbols), declarations_(declarations) {}

  /// From now on, only what is declared before this declaration is in scope.
  void move_to(size_t position);
  size_t position() const { return position_; }
  const Namespace& current_namespace() const { return *space_; }
  /// What reports call something that is declared here. In a copy, that is a dotted name.
  std::string qualified(std::string_view name) const { return space_->prefix + std::string(name); }
  /// Adds what a top-level declaration names. It is unresolved, and its name may yet prove to be taken.
  Symbol& announce(Symbol::Kind kind, const Syntax& declaration);
  void refuse_if_redeclared(const Symbol& announced);
  /// Adds a member of an enum, or a field of a record.
  void declare_part(const ir::Type* whole, const Syntax& declaration, size_t index);
  /// Lets this namespace name the members of a type that another copy has declared.
  void share_members(const ir::Type* type);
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
  /// Whether what the model's declaration at this position declares has a name here.
  bool sees(size_t position) const;
  /// The constant, type, variable or function, resolved or not.
  const Symbol* find_any_global(std::string_view name) const { return visible(&Tables::globals, name); }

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

  /// While this lives, names are read in another namespace. The types and members of `guest`, which is another model,
  /// are known too, unless that namespace has their names.
  class Visit {
   public:
    Visit(Names& names, const Namespace& space, const Names* guest = nullptr)
        : names_(names), space_(std::exchange(names.space_, &space)), guest_(std::exchange(names.guest_, guest)) {}
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() {
      names_.space_ = space_;
      names_.guest_ = guest_;
    }

   private:
    Names& names_;
    const Namespace* space_;
    const Names* guest_;
  };

 private:
  using Table = std::unordered_map<std::string_view, const Symbol*>;
  /// What one namespace declares and, under dotted names, what the copies in it do.
  struct Tables {
    Table globals;
    Table actions;
    Table properties;
  };

  static Table Tables::* table_for(Symbol::Kind kind);
  static const Symbol* find_in(const Table& table, std::string_view name);
  const Symbol* declared(Table Tables::* table, std::string_view name) const;
  const Symbol* visible(Table Tables::* table, std::string_view name) const;
  std::vector<std::pair<std::string_view, const Symbol*>> all_visible(Table Tables::* table) const;
  bool is_in_a_copy(const Symbol& symbol) const;
  const Symbol* type_from_elsewhere(std::string_view name) const;
  void refuse_name_of_copy(const Span& name) const;
  const Symbol* would_be_hidden_by_local(std::string_view name) const;
  void salvage_local(const Syntax& declaration);
  void salvage_use(const Syntax& use);

  SymbolTable& symbols_;
  const Declarations& declarations_;
  size_t position_ = 0;
  const Namespace* space_ = &declarations_.namespaces.front();
  const Names* guest_ = nullptr;
  std::unordered_map<const Namespace*, Tables> tables_;
  std::deque<std::string> dotted_names_;
  /// The types that copies declare, by their names without a prefix.
  std::unordered_multimap<std::string_view, const Symbol*> copied_types_;
  std::deque<Symbol> shared_members_;
  Table locals_;
  std::vector<std::string_view> local_order_;
  std::unordered_map<std::string_view, std::vector<const Symbol*>> members_;
  std::unordered_map<const ir::Type*, Table> parts_;
  std::unordered_set<std::string_view> suspected_;
  bool suspects_every_name_ = false;
};

[[noreturn]] void fail_redeclared(const Span& name, const Span& first);
/// The names of the parts, in order. Throws InputError if one is repeated.
std::vector<std::string> distinct_names(const SyntaxList& parts);
/// Gives up on something that depends on an error which has been reported already.
[[noreturn]] void fail_quietly();

}  // namespace vervet::vet
