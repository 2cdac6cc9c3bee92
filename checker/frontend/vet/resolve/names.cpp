#include "frontend/vet/resolve/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <variant>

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

std::vector<std::string> distinct_names(const SyntaxList& parts) {
  std::map<std::string_view, Span> seen;
  std::vector<std::string> names;
  for (const Syntax& part : parts) {
    if (!seen.emplace(part.name(), part.word).second) fail_redeclared(part.word, seen[part.name()]);
    names.emplace_back(part.name());
  }
  return names;
}

void fail_redeclared(const Span& name, const Span& first) {
  throw InputError(name, fmt::format("'{}' is already declared", name.text()),
                   fmt::format("see {}, and choose another name", to_string(first.location())));
}

void fail_quietly() { throw InputError(std::vector<Diagnostic>{}); }

Names::Table Names::Tables::* Names::table_for(Symbol::Kind kind) {
  if (kind == Symbol::Kind::Action) return &Tables::actions;
  return kind == Symbol::Kind::Property ? &Tables::properties : &Tables::globals;
}

void Names::move_to(size_t position) {
  position_ = position;
  const std::vector<const Namespace*>& spaces = declarations_.namespace_at;
  space_ = position < spaces.size() ? spaces[position] : &space_->root();
}

Symbol& Names::announce(Symbol::Kind kind, const Syntax& declaration) {
  Symbol& symbol = symbols_.add(kind, declaration, position_);
  const std::string_view name = dotted_names_.emplace_back(qualified(declaration.name()));
  for (const Namespace* space = space_; space != nullptr; space = space->parent)
    (tables_[space].*table_for(kind)).emplace(name.substr(space->prefix.size()), &symbol);
  if (kind == Symbol::Kind::Type && space_->parent != nullptr) copied_types_.emplace(declaration.name(), &symbol);
  return symbol;
}

void Names::refuse_if_redeclared(const Symbol& announced) {
  const auto table = table_for(announced.kind);
  const Symbol* first = declared(table, announced.name().text());
  if (first != &announced) fail_redeclared(announced.name(), first->name());
  if (table != &Tables::globals) return;
  if (const Namespace* copy = space_->find_copy(announced.name().text())) fail_redeclared(announced.name(), copy->name);
}

void Names::refuse_name_of_copy(const Span& name) const {
  const Namespace* copy = space_->find_copy(name.text());
  if (copy != nullptr && copy->position <= position_) fail_redeclared(name, copy->name);
}

void Names::share_members(const ir::Type* type) {
  for (const auto& [name, part] : parts_[type]) {
    if (part->kind != Symbol::Kind::Member) continue;
    Symbol& member = shared_members_.emplace_back(*part);
    member.position = position_;
    members_[name].push_back(&member);
  }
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
  const Symbol* global = visible(&Tables::globals, name);
  return is_global_value(global) && global->resolved ? global : find_in(locals_, name);
}

void Names::enter(const Symbol& local) {
  const std::string_view name = local.name().text();
  if (name == "_") return;
  if (const Symbol* hidden = would_be_hidden_by_local(name)) fail_redeclared(local.name(), hidden->name());
  refuse_name_of_copy(local.name());
  locals_.emplace(name, &local);
  local_order_.push_back(name);
}

Names::Scope::~Scope() {
  for (; names_.local_order_.size() > size_; names_.local_order_.pop_back()) {
    names_.locals_.erase(names_.local_order_.back());
  }
}

bool Names::sees(size_t position) const {
  return space_->sees(*declarations_.namespace_at[position], declarations_.in_order[position].get().span.file);
}

bool Names::is_in_a_copy(const Symbol& symbol) const {
  const Namespace* space = declarations_.namespace_at[symbol.position];
  return space != space_ && space->parent != nullptr;
}

const Symbol* Names::find_in(const Table& table, std::string_view name) {
  const auto entry = table.find(name);
  return entry != table.end() ? entry->second : nullptr;
}

/// A shared declaration comes first, so that it is the copy's own that is declared twice.
const Symbol* Names::declared(Table Tables::* table, std::string_view written) const {
  const std::string name = plain_name(written);
  for (const Namespace* space : {&space_->root(), space_}) {
    const auto tables = tables_.find(space);
    const Symbol* found = tables != tables_.end() ? find_in(tables->second.*table, name) : nullptr;
    if (found != nullptr && sees(found->position)) return found;
  }
  return nullptr;
}

const Symbol* Names::visible(Table Tables::* table, std::string_view name) const {
  const Symbol* found = declared(table, name);
  return found != nullptr && (table != &Tables::globals || found->position < position_) ? found : nullptr;
}

std::vector<std::pair<std::string_view, const Symbol*>> Names::all_visible(Table Tables::* table) const {
  std::vector<std::pair<std::string_view, const Symbol*>> all;
  for (const auto& [space, tables] : tables_) {
    if (space != space_ && space->parent != nullptr) continue;
    for (const auto& [name, symbol] : tables.*table) {
      if (visible(table, name) == symbol) all.emplace_back(name, symbol);
    }
  }
  return all;
}

/// A type needs no prefix if it is the same in all the copies that declare it.
const Symbol* Names::type_from_elsewhere(std::string_view name) const {
  const Symbol* found = nullptr;
  for (auto [entry, end] = copied_types_.equal_range(name); entry != end; ++entry) {
    const Symbol* type = entry->second;
    if (type->position >= position_ || !sees(type->position)) continue;
    if (found != nullptr && found->type != type->type) return nullptr;
    found = type;
  }
  return found != nullptr || guest_ == nullptr ? found : guest_->find_global(name, Symbol::Kind::Type);
}

const Symbol* Names::find_global(std::string_view name, Symbol::Kind kind) const {
  const Symbol* global = visible(&Tables::globals, name);
  if (global == nullptr && kind == Symbol::Kind::Type) global = type_from_elsewhere(name);
  return global != nullptr && global->kind == kind ? if_resolved(global) : nullptr;
}

const Symbol* Names::find_value(std::string_view name) const {
  if (const Symbol* local = find_in(locals_, name)) return if_resolved(local);
  const Symbol* global = visible(&Tables::globals, name);
  return is_global_value(global) ? if_resolved(global) : nullptr;
}

const Symbol& Names::action(const Span& name) {
  if (const Symbol* found = visible(&Tables::actions, name.text())) return *if_resolved(&use(name, *found));
  fail_quietly_if_suspected(name.text());
  std::vector<std::string> known;
  for (const auto& entry : all_visible(&Tables::actions)) known.emplace_back(entry.first);
  std::ranges::sort(known);
  throw InputError(name, fmt::format("unknown action '{}'", name.text()), suggest(name.text(), known));
}

const Symbol* Names::find_part(const ir::Type* whole, std::string_view name) const {
  const auto parts = parts_.find(whole);
  if (parts != parts_.end()) return find_in(parts->second, name);
  return guest_ != nullptr ? guest_->find_part(whole, name) : nullptr;
}

const Symbol& Names::part(const ir::Type* whole, const Span& name) {
  if (const Symbol* found = find_part(whole, name.text())) return use(name, *found);
  const std::string_view what = whole->has_members() ? "member" : "field";
  throw InputError(name, fmt::format("{} has no {} '{}'", whole->name, what, name.text()),
                   suggest(name.text(), whole->names));
}

std::vector<const Symbol*> Names::members_named(std::string_view name) const {
  std::vector<const Symbol*> found;
  const auto entry = members_.find(name);
  // The members that copies declare count only where there are no others.
  for (const bool of_copies : {false, true}) {
    if (entry == members_.end() || !found.empty()) break;
    for (const Symbol* member : entry->second) {
      if (member->position >= position_ || !sees(member->position) || is_in_a_copy(*member) != of_copies) continue;
      if (std::ranges::count(found, member->type, &Symbol::type) == 0) found.push_back(member);
    }
  }
  return found.empty() && guest_ != nullptr ? guest_->members_named(name) : found;
}

const Symbol* Names::declared_later(std::string_view name) const {
  const Symbol* found = declared(&Tables::globals, name);
  return found != nullptr && found->position >= position_ ? found : nullptr;
}

bool Names::is_value(std::string_view name) const {
  return find_value(name) != nullptr || !members_named(name).empty() || name == "true" || name == "false" ||
         name == "none";
}

bool Names::is_action(std::string_view name) const {
  const Symbol* found = visible(&Tables::actions, name);
  return found != nullptr && found->position <= position_;
}

std::vector<const Symbol*> Names::in_scope() const {
  std::vector<const Symbol*> all;
  for (const auto& entry : locals_) all.push_back(entry.second);
  for (const auto& entry : all_visible(&Tables::globals)) {
    if (!is_in_a_copy(*entry.second)) all.push_back(entry.second);
  }
  for (const auto& entry : members_) {
    if (const auto members = members_named(entry.first); !members.empty()) all.push_back(members[0]);
  }
  return all;
}

const Symbol& Names::use(const Span& name, const Symbol& symbol) {
  // In a dotted name, only the last part is the symbol's own.
  const std::string plain = plain_name(name.text());
  const size_t dot = plain.rfind('.');
  const auto prefix =
      static_cast<uint32_t>(dot == std::string::npos ? 0 : name.text().size() - (plain.size() - dot - 1));
  // The symbols of a guest do not live as long as the table.
  if (guest_ == nullptr) symbols_.add_use({name.file, name.begin + prefix, name.end}, symbol);
  return symbol;  // NOLINT(bugprone-return-const-ref-from-parameter): the table owns every symbol
}

void Names::salvage(const Syntax& syntax) {
  std::optional<Scope> scope;
  const bool is_comprehension = syntax.is(Expression::Comprehension);
  // The names that an `is` binds end with their statement, unless that waits for the test.
  const bool ends_names =
      std::holds_alternative<Statement>(syntax.kind) && !syntax.is(Statement::Await) && !syntax.is(Statement::Choose);
  if (is_comprehension || ends_names || syntax.is(Part::Arm) || syntax.is(Expression::Conditional))
    scope.emplace(*this);
  if (syntax.is(Expression::Name) || syntax.is(Expression::Call)) salvage_use(syntax);
  // The element of a comprehension is written before the clauses that it depends on.
  for (const Syntax& child : std::span(syntax.children).subspan(is_comprehension ? 1 : 0)) {
    if (syntax.is(Statement::For) && child.role == Syntax::Role::Body) salvage_local(syntax);
    const Symbol* named_action = syntax.is(Part::Pattern) ? visible(&Tables::actions, child.name()) : nullptr;
    if (named_action != nullptr) use(child.word, *named_action);
    if (syntax.is(Statement::Choose) && child.role == Syntax::Role::Condition) salvage_local(syntax);
    salvage(child);
  }
  if (is_comprehension) salvage(syntax.value());
  scope.reset();
  if (syntax.is(Statement::Let) || syntax.is(Statement::Var) || syntax.is(Part::Parameter) || syntax.is(Part::Clause) ||
      syntax.is(Part::Binder) || syntax.is(Statement::Choose)) {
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
  const Symbol* symbol = use.is(Expression::Name) ? find_in(locals_, use.name()) : nullptr;
  if (symbol == nullptr) symbol = visible(&Tables::globals, use.name());
  const std::vector<const Symbol*> members = members_named(use.name());
  if (symbol == nullptr) symbol = members.size() == 1 ? members[0] : visible(&Tables::actions, use.name());
  if (symbol != nullptr) this->use(use.word, *symbol);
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
  if (const Namespace* copy = space_->find_copy(plain_name(name.text()))) {
    if (copy->position > position_) {
      throw InputError(name, message,
                       fmt::format("a copy must be imported before its use, and this one is imported at {}",
                                   to_string(copy->name.location())));
    }
    throw InputError(name,
                     fmt::format("'{}' is a copy of a file, not a {}", name.text(), what == "name" ? "value" : what),
                     fmt::format("name a part of it: {}.NAME", name.text()));
  }
  for (const auto& entry : all_visible(&Tables::globals)) also_known.emplace_back(entry.first);
  if (const std::string hint = advise(advice_on_names, what, name.text()); !hint.empty())
    throw InputError(name, message, hint);
  for (const Symbol* symbol : in_scope()) also_known.emplace_back(symbol->name().text());
  std::ranges::sort(also_known);
  also_known.erase(std::ranges::unique(also_known).begin(), also_known.end());
  throw InputError(name, message, suggest(name.text(), also_known));
}

}  // namespace vervet::vet
