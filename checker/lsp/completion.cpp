// Completion. The text around the cursor is usually half written, and then has no scopes or types. So a name is put at
// the cursor, and the declaration is finished in the simplest way that parses. That text is then resolved as any other.
#include <algorithm>
#include <functional>
#include <set>

#include "frontend/vet/resolve/namespaces.hpp"
#include "lsp/queries.hpp"

namespace vervet::lsp {
namespace {

using vet::Declaration;
using vet::Expression;
using vet::Statement;
using vet::Symbol;
using vet::Syntax;

/// The protocol's numbers.
enum class ItemKind : uint8_t {
  Method = 2,
  Function = 3,
  Field = 5,
  Variable = 6,
  Class = 7,
  Keyword = 14,
  EnumMember = 20,
  Constant = 21,
};

using Words = std::initializer_list<std::string_view>;

bool covers(const Span& span, uint32_t offset) { return span.begin <= offset && offset < span.end; }

/// The nodes that cover a byte, from the file inwards.
std::vector<const Syntax*> nodes_around(const Syntax& root, uint32_t offset) {
  std::vector<const Syntax*> nodes{&root};
  for (;;) {
    const std::vector<Syntax>& children = nodes.back()->children;
    const auto inner = std::ranges::find_if(children, [&](const Syntax& child) { return covers(child.span, offset); });
    if (inner == children.end()) return nodes;
    nodes.push_back(&*inner);
  }
}

bool parses_at(const std::string& text, uint32_t offset) {
  const SourceFile file("", text);
  ErrorLog errors;
  const vet::SyntaxTree tree = vet::parse_file(file, errors);
  const std::vector<const Syntax*> nodes = nodes_around(tree.root, offset);
  return nodes.size() > 1 && !nodes[1]->broken;
}

/// The text with a name that covers `offset`, in a declaration that parses if any simple ending makes it.
std::string repaired(const Analysis& analysis, uint32_t offset) {
  const std::string text(analysis.file().text());
  const uint32_t word_end = analysis.word_at(offset).end;
  const std::string head = text.substr(0, offset) + "x" + text.substr(offset, word_end - offset);
  const std::vector<Syntax>& declarations = analysis.tree().root.children;
  const auto next =
      std::ranges::lower_bound(declarations, offset, {}, [](const Syntax& node) { return node.span.begin; });
  const uint32_t begin = next != declarations.begin() ? (next - 1)->span.begin : 0;
  const uint32_t end =
      next != declarations.end() ? std::max(word_end, next->span.begin) : static_cast<uint32_t>(text.size());

  std::string closers;
  for (const Token& token : analysis.tree().tokens_in({&analysis.file(), begin, offset})) {
    if (token.kind != Token::Kind::Symbol) continue;
    if (const size_t kind = std::string_view("([{").find(token.text());
        kind != std::string_view::npos && token.text().size() == 1)
      closers.insert(0, 1, ")]}"[kind]);
    if (closers.starts_with(token.text())) closers.erase(0, 1);
  }
  std::vector<std::string> endings{text.substr(word_end, end - word_end)};
  endings.push_back(" = 0" + endings[0]);
  // A statement or a heading may have to be finished after the innermost brackets, or after the first braces.
  const size_t inner = std::min(closers.size(), closers.find('}'));
  for (const size_t split : {inner, std::min(closers.size(), inner + 1)}) {
    for (const char* filler : {"", " = 0", " { }", " => 0", " => { }", " then 0 else 0", " else 0", ": 0"})
      endings.push_back(closers.substr(0, split) + filler + closers.substr(split) + "\n");
  }
  const auto parses = [&](const std::string& ending) { return parses_at(head.substr(begin) + ending, offset - begin); };
  const auto ending = std::ranges::find_if(endings, parses);
  return head + (ending != endings.end() ? *ending : endings[0]) + text.substr(end);
}

ItemKind item_kind(const Symbol& symbol) {
  if (symbol.kind == Symbol::Kind::Type) return ItemKind::Class;
  if (symbol.kind == Symbol::Kind::Constant) return ItemKind::Constant;
  if (symbol.kind == Symbol::Kind::Member) return ItemKind::EnumMember;
  if (symbol.kind == Symbol::Kind::Function) return ItemKind::Function;
  return symbol.declaration->body().present() && symbol.kind != Symbol::Kind::Local ? ItemKind::Method
                                                                                    : ItemKind::Variable;
}

class Completer {
 public:
  Completer(const Analysis& analysis, uint32_t offset)
      : analysis_(analysis), offset_(offset), around_(nodes_around(analysis.tree().root, offset)) {}

  json::array complete() && {
    const Syntax& node = *around_.back();
    if (around_.size() == 2 && node.is(Declaration::Unknown)) {
      add_words(ItemKind::Keyword, {"import", "const",  "type",   "enum",      "record",    "var",         "init",
                                    "def",    "action", "after",  "process",   "urgent",    "spontaneous", "assume",
                                    "fair",   "strong", "expect", "invariant", "initially", "step",        "reachable",
                                    "ltl",    "ctl",    "final",  "scenario",  "refines"});
    } else if (node.is(vet::Part::Annotation) || node.is(Statement::Annotation)) {
      add_words(ItemKind::Keyword, {"requirement", "weight"});
    } else if (node.base().present() && covers(node.word, offset_)) {
      add_parts_of(node.base());
    } else if (node.is(vet::Part::Variant)) {
      add_members(type_of(around_[around_.size() - (parent().is(vet::Part::Arm) ? 3 : 2)]->value()));
    } else if (const std::string name = vet::plain_name(node.name());
               name.find('.') != std::string::npos && covers(node.word, offset_)) {
      add_dotted_names(name.substr(0, name.rfind('.')));
    } else if (!is_new_name(node)) {
      add_names_in_scope();
    }
    return std::move(items_);
  }

 private:
  const Syntax& parent() const { return *around_[around_.size() - 2]; }

  bool is_new_name(const Syntax& node) const {
    return !node.is(Expression::Name) && covers(node.word, offset_) && analysis_.declared_by(node) != nullptr;
  }

  bool is_inside(const std::function<bool(const Syntax&)>& test) const {
    return std::ranges::any_of(around_, [&](const Syntax* node) { return test(*node); });
  }

  void add(std::string_view label, ItemKind kind, const std::string& detail = {}, const std::string& description = {}) {
    if (label == "_" || !labels_.emplace(label).second) return;
    json::object item{{"label", label}, {"kind", static_cast<int>(kind)}};
    if (!detail.empty()) item["detail"] = detail;
    if (!description.empty()) item["documentation"] = description;
    items_.push_back(std::move(item));
  }

  void add(const Symbol& symbol) {
    add(symbol.name().text(), item_kind(symbol), describe(symbol), description_of(analysis_, symbol));
  }

  void add_words(ItemKind kind, Words words) {
    for (const std::string_view word : words) add(word, kind);
  }

  const ir::Type* type_of(const Syntax& node) const {
    if (node.is(Expression::Index)) {
      const ir::Type* whole = type_of(node.base());
      return whole != nullptr && whole->element != nullptr ? whole->element->required() : nullptr;
    }
    if (node.is(Expression::Call, "old") && node.children.size() == 1) return type_of(node.items()[0]);
    const Symbol* symbol = analysis_.symbol_at(node.word);
    return symbol != nullptr && symbol->type != nullptr ? symbol->type->required() : nullptr;
  }

  void add_members(const ir::Type* type) {
    if (type == nullptr || (!type->is(ir::Type::Kind::Enum) && !type->is(ir::Type::Kind::Variant))) return;
    for (const std::string& name : type->names) add(name, ItemKind::EnumMember, type->name);
  }

  void add_fields(const ir::Type& type, std::string_view suffix) {
    for (size_t field = 0; type.is(ir::Type::Kind::Record) && field < type.names.size(); ++field)
      add(type.names[field] + std::string(suffix), ItemKind::Field, to_string(*type.parts[field]));
  }

  void add_parts_of(const Syntax& base) {
    const Symbol* symbol = analysis_.symbol_at(base.word);
    const ir::Type* type = type_of(base);
    if (type == nullptr) {
      add_dotted_names(base.is(Expression::Field) ? base.span.text() : base.name());
    } else if (base.is(Expression::Name) && symbol->kind == Symbol::Kind::Type) {
      add_members(type);
    } else if (type->is(ir::Type::Kind::List)) {
      if (type->list_kind == ir::ListKind::Plain) add_words(ItemKind::Method, {"push", "remove"});
      if (type->list_kind == ir::ListKind::Bag) add_words(ItemKind::Method, {"add", "remove"});
      if (type->list_kind == ir::ListKind::Channel) add_words(ItemKind::Method, {"send", "receive"});
    } else {
      add_fields(*type, "");
    }
  }

  /// What a copy of a file, or a process, has under its name.
  void add_dotted_names(std::string_view owner) {
    const std::string prefix = vet::plain_name(owner) + ".";
    const auto add_if_owned = [&](std::string_view name, ItemKind kind) {
      if (name.starts_with(prefix)) add(name.substr(prefix.size()), kind);
    };
    const ir::Model& model = *analysis_.resolution.model;
    for (const ir::Variable* variable : model.state) add_if_owned(variable->name, ItemKind::Variable);
    for (const ir::Function& function : model.functions) add_if_owned(function.name, ItemKind::Method);
  }

  void add_names_in_scope() {
    const bool in_type = is_inside([](const Syntax& node) { return node.role == Syntax::Role::Type; });
    const bool wants_action = parent().is(vet::Part::Pattern) || parent().is(Expression::Call, "taken") ||
                              parent().is(Expression::Call, "enabled") || parent().is(Expression::Call, "at") ||
                              parent().is(Expression::Call, "finished");
    const bool may_be_action = wants_action || is_inside([](const Syntax& node) {
                                 return node.is(Declaration::Scenario) || node.is(Expression::Call, "taken") ||
                                        node.is(Expression::Call, "enabled");
                               });
    if (!wants_action && around_.size() > 1) add_locals(*around_[1]);
    if (const Symbol* callee = analysis_.symbol_at(parent().word); callee != nullptr && parent().is(Expression::Call)) {
      if (callee->kind == Symbol::Kind::Type && callee->type != nullptr) add_fields(*callee->type, ":");
    }
    for (const vet::SyntaxTree& tree : analysis_.resolution.trees) {
      for (const Syntax& declaration : tree.root.children) {
        const Symbol* symbol = analysis_.declared_by(declaration);
        if (symbol == nullptr || symbol->kind == Symbol::Kind::Property) continue;
        const bool is_action = declaration.is(Declaration::Action) || declaration.is(Declaration::Process);
        const bool is_earlier = &tree != &analysis_.tree() || declaration.span.end <= offset_;
        const bool suits = !in_type || symbol->kind == Symbol::Kind::Type || symbol->kind == Symbol::Kind::Constant;
        if (is_action ? !may_be_action : wants_action || !is_earlier || !suits) continue;
        add(*symbol);
        if (declaration.is(Declaration::Enum) && !in_type) add_members(symbol->type);
      }
    }
    if (in_type) {
      add_words(ItemKind::Keyword,
                {"bool", "int", "clock", "array", "list", "set", "bag", "channel", "optional", "symmetric"});
    } else if (!wants_action) {
      add_built_in_words();
    }
  }

  void add_built_in_words() {
    add_words(ItemKind::Keyword, {"true", "false", "none", "not", "and", "or", "implies", "in", "is", "if", "then",
                                  "else", "for", "match"});
    add_words(ItemKind::Function, {"len", "abs", "min", "max", "all", "any", "count", "sum", "reversed"});
    const Syntax& declaration = *around_[1];
    if (is_inside([](const Syntax& node) { return node.is(Statement::Block); })) {
      add_words(ItemKind::Keyword,
                {"let", "var", "while", "loop", "break", "return", "assert", "await", "assume", "choose", "either"});
    } else if (declaration.is(Declaration::Action)) {
      add_words(ItemKind::Keyword, {"when", "assume", "urgent"});
    }
    const std::string_view kind = declaration.keyword().name();
    if (!kind.empty() || declaration.is(Declaration::Scenario))
      add_words(ItemKind::Function, {"enabled", "at", "finished"});
    if (kind == "step" || declaration.is(Declaration::After)) add_words(ItemKind::Function, {"old"});
    if (kind == "ltl")
      add_words(ItemKind::Function, {"always", "eventually", "next", "until", "unless", "leads_to", "taken"});
    if (kind == "ctl") add_words(ItemKind::Function, {"AG", "AF", "AX", "AU", "EG", "EF", "EX", "EU"});
  }

  /// Adds the locals that `node` declares and that are still known at the cursor.
  void add_locals(const Syntax& node) {
    const bool has_cursor = covers(node.span, offset_);
    const bool is_scope = node.is(Statement::Block) || node.is(Statement::For) || node.is(Statement::If) ||
                          node.is(Statement::While) || node.is(Expression::Comprehension) || node.is(vet::Part::Arm);
    if (is_scope && !has_cursor) return;
    const Symbol* symbol = analysis_.declared_by(node);
    if (symbol != nullptr && symbol->kind == Symbol::Kind::Local && (!has_cursor || covers(node.body().span, offset_)))
      add(*symbol);
    for (const Syntax& child : node.children) {
      // The element of a comprehension is written before the clauses that it depends on.
      if (child.span.begin <= offset_ || (child.is(vet::Part::Clause) && covers(node.children[0].span, offset_)))
        add_locals(child);
    }
  }

  const Analysis& analysis_;
  uint32_t offset_;
  std::vector<const Syntax*> around_;
  std::set<std::string> labels_;
  json::array items_;
};

bool is_in_comment_or_string(const Analysis& analysis, uint32_t offset) {
  const std::span<const Token> before = analysis.tree().tokens_in({&analysis.file(), 0, offset});
  if (before.empty()) return false;
  const Token& last = before.back();
  const bool is_open = offset < last.span.end || last.malformed || last.text().starts_with("//");
  return is_open &&
         (last.kind == Token::Kind::Comment || last.kind == Token::Kind::String || last.kind == Token::Kind::Invalid);
}

}  // namespace

json::array completions(const Workspace& workspace, const Analysis& analysis, uint32_t offset) {
  if (is_in_comment_or_string(analysis, offset)) return {};
  Workspace mended = workspace;
  mended.set_text(workspace.uri_of(analysis.file().path()), repaired(analysis, offset));
  const Analysis at_cursor(mended, analysis.file().path(), Constants::Evaluated);
  if (nodes_around(at_cursor.tree().root, offset).size() < 2) return {};
  return Completer(at_cursor, offset).complete();
}

}  // namespace vervet::lsp
