#include "frontend/vet/resolve/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "frontend/vet/advice.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

const Symbol* if_resolved(const Symbol* symbol) {
  if (symbol != nullptr && !symbol->resolved) fail_quietly();
  return symbol;
}

bool is_global_value(const Symbol* symbol) {
  return symbol != nullptr && (symbol->kind == Symbol::Kind::StateVariable || symbol->kind == Symbol::Kind::Constant);
}

}  // namespace

void fail_redeclared(const Span& name, const Span& first) {
  throw InputError(name, fmt::format("'{}' is already declared", name.text()),
                   fmt::format("see {}, and choose another name", to_string(first.location())));
}

void fail_quietly() { throw InputError(std::vector<Diagnostic>{}); }

Names::Table& Names::table_for(Symbol::Kind kind) {
  if (kind == Symbol::Kind::Action) return actions_;
  return kind == Symbol::Kind::Property ? properties_ : globals_;
}

Symbol& Names::announce(Symbol::Kind kind, const Syntax& declaration) {
  Symbol& symbol = symbols_.add(kind, declaration, position_);
  table_for(kind).emplace(declaration.name(), &symbol);
  return symbol;
}

void Names::refuse_if_redeclared(const Symbol& announced) {
  const Symbol* first = table_for(announced.kind).at(announced.name().text());
  if (first != &announced) fail_redeclared(announced.name(), first->name());
}

void Names::declare_part(const ir::Type* whole, const Syntax& declaration, size_t index) {
  const bool is_member = whole->has_members();
  Symbol& symbol = symbols_.add(is_member ? Symbol::Kind::Member : Symbol::Kind::Field, declaration, position_);
  symbol.resolved = true;
  symbol.type = is_member ? whole : whole->parts[index];
  symbol.index = index;
  parts_[whole].emplace(declaration.name(), &symbol);
  if (is_member) members_[declaration.name()].push_back(&symbol);
}

const Symbol& Names::declare_local(const Syntax& declaration, const ir::Variable* variable) {
  Symbol& symbol = symbols_.add(Symbol::Kind::Local, declaration, position_);
  symbol.resolved = true;
  symbol.type = variable->type;
  symbol.variable = variable;
  enter(symbol);
  return symbol;
}

const Symbol* Names::would_be_hidden_by_local(std::string_view name) const {
  const Symbol* global = visible(globals_, name);
  return is_global_value(global) && global->resolved ? global : visible(locals_, name);
}

void Names::enter(const Symbol& local) {
  const std::string_view name = local.name().text();
  if (name == "_") return;
  if (const Symbol* hidden = would_be_hidden_by_local(name)) fail_redeclared(local.name(), hidden->name());
  locals_.emplace(name, &local);
  local_order_.push_back(name);
}

Names::Scope::~Scope() {
  for (; names_.local_order_.size() > size_; names_.local_order_.pop_back()) {
    names_.locals_.erase(names_.local_order_.back());
  }
}

const Symbol* Names::visible(const Table& table, std::string_view name) const {
  const auto entry = table.find(name);
  const bool is_visible = entry != table.end() && (&table != &globals_ || entry->second->position < position_);
  return is_visible ? entry->second : nullptr;
}

const Symbol* Names::find_global(std::string_view name, Symbol::Kind kind) const {
  const Symbol* global = visible(globals_, name);
  return global != nullptr && global->kind == kind ? if_resolved(global) : nullptr;
}

const Symbol* Names::find_value(std::string_view name) const {
  if (const Symbol* local = visible(locals_, name)) return if_resolved(local);
  const Symbol* global = visible(globals_, name);
  return is_global_value(global) ? if_resolved(global) : nullptr;
}

const Symbol& Names::action(const Span& name) {
  if (const Symbol* found = visible(actions_, name.text())) return *if_resolved(&use(name, *found));
  fail_quietly_if_suspected(name.text());
  std::vector<std::string> known;
  for (const auto& entry : actions_) known.emplace_back(entry.first);
  std::ranges::sort(known);
  throw InputError(name, fmt::format("unknown action '{}'", name.text()), suggest(name.text(), known));
}

const Symbol* Names::find_part(const ir::Type* whole, std::string_view name) const {
  const auto parts = parts_.find(whole);
  return parts != parts_.end() ? visible(parts->second, name) : nullptr;
}

const Symbol& Names::part(const ir::Type* whole, const Span& name) {
  if (const Symbol* found = find_part(whole, name.text())) return use(name, *found);
  const std::string_view what = whole->has_members() ? "member" : "field";
  throw InputError(name, fmt::format("{} has no {} '{}'", whole->name, what, name.text()),
                   suggest(name.text(), whole->names));
}

std::vector<const Symbol*> Names::members_named(std::string_view name) const {
  const auto entry = members_.find(name);
  if (entry == members_.end()) return {};
  return {entry->second.begin(), std::ranges::lower_bound(entry->second, position_, {}, &Symbol::position)};
}

const Symbol* Names::declared_later(std::string_view name) const {
  const auto entry = globals_.find(name);
  return entry != globals_.end() && entry->second->position >= position_ ? entry->second : nullptr;
}

bool Names::is_value(std::string_view name) const {
  return find_value(name) != nullptr || !members_named(name).empty() || name == "true" || name == "false" ||
         name == "none";
}

bool Names::is_action(std::string_view name) const {
  const Symbol* found = visible(actions_, name);
  return found != nullptr && found->position <= position_;
}

std::vector<const Symbol*> Names::in_scope() const {
  std::vector<const Symbol*> all;
  for (const Table* table : {&locals_, &globals_}) {
    for (const auto& [name, symbol] : *table) {
      if (table == &locals_ || symbol->position < position_) all.push_back(symbol);
    }
  }
  for (const auto& [name, members] : members_) {
    if (members[0]->position < position_) all.push_back(members[0]);
  }
  return all;
}

const Symbol& Names::use(const Span& name, const Symbol& symbol) {
  symbols_.add_use(name, symbol);
  return symbol;  // NOLINT(bugprone-return-const-ref-from-parameter): the table owns every symbol
}

void Names::salvage(const Syntax& syntax) {
  std::optional<Scope> scope;
  const bool is_comprehension = syntax.is(Expression::Comprehension);
  if (is_comprehension || syntax.is(Statement::Block) || syntax.is(Statement::For)) scope.emplace(*this);
  if (syntax.is(Expression::Name) || syntax.is(Expression::Call)) salvage_use(syntax);
  // The element of a comprehension is written before the clauses that it depends on.
  for (const Syntax& child : std::span(syntax.children).subspan(is_comprehension ? 1 : 0)) {
    if (syntax.is(Statement::For) && child.role == Syntax::Role::Body) salvage_local(syntax);
    const Symbol* named_action = syntax.is(Part::Pattern) ? visible(actions_, child.name()) : nullptr;
    if (named_action != nullptr) use(child.word, *named_action);
    salvage(child);
  }
  if (is_comprehension) salvage(syntax.value());
  if (syntax.is(Statement::Let) || syntax.is(Statement::Var) || syntax.is(Part::Parameter) || syntax.is(Part::Clause) ||
      syntax.is(Part::Binder)) {
    salvage_local(syntax);
  }
}

void Names::salvage_local(const Syntax& declaration) {
  if (would_be_hidden_by_local(declaration.name()) != nullptr) return;
  const Symbol* known = symbols_.at(declaration.word.file, declaration.word.begin);
  enter(known != nullptr ? *known : symbols_.add(Symbol::Kind::Local, declaration, position_));
}

void Names::salvage_use(const Syntax& use) {
  if (const Symbol* known = symbols_.at(use.word.file, use.word.begin)) {
    // A new name in a pattern looks like a use.
    if (known->declaration == &use) salvage_local(use);
    return;
  }
  const Symbol* symbol = use.is(Expression::Name) ? visible(locals_, use.name()) : nullptr;
  if (symbol == nullptr) symbol = visible(globals_, use.name());
  const std::vector<const Symbol*> members = members_named(use.name());
  if (symbol == nullptr) symbol = members.size() == 1 ? members[0] : visible(actions_, use.name());
  if (symbol != nullptr) symbols_.add_use(use.word, *symbol);
}

void Names::fail_quietly_if_suspected(std::string_view name) const {
  if (suspects_every_name_ || suspected_.contains(name)) fail_quietly();
}

void Names::fail_unknown(const Span& name, std::string_view what, std::vector<std::string> also_known) const {
  fail_quietly_if_suspected(name.text());
  const std::string message = fmt::format("unknown {} '{}'", what, name.text());
  if (const Symbol* later = declared_later(name.text())) {
    throw InputError(name, message,
                     fmt::format("a name must be declared before its use, and this one is declared at {}",
                                 to_string(later->name().location())));
  }
  if (const std::string hint = advise(advice_on_names, what, name.text()); !hint.empty())
    throw InputError(name, message, hint);
  for (const Symbol* symbol : in_scope()) also_known.emplace_back(symbol->name().text());
  std::ranges::sort(also_known);
  throw InputError(name, message, suggest(name.text(), also_known));
}

}  // namespace vervet::vet
