// Hover, go to definition, and the outline.
#include <fmt/core.h>

#include <filesystem>
#include <optional>

#include "ir/unpack.hpp"
#include "lsp/positions.hpp"
#include "lsp/queries.hpp"
#include "support/text.hpp"

namespace vervet::lsp {
namespace {

using vet::Declaration;
using vet::Symbol;
using vet::Syntax;

constexpr size_t longest_value = 200;

/// The protocol's numbers.
enum class OutlineKind : uint8_t {
  Module = 2,
  Class = 5,
  Method = 6,
  Property = 7,
  Field = 8,
  Constructor = 9,
  Enum = 10,
  Function = 12,
  Variable = 13,
  Constant = 14,
  EnumMember = 22,
  Struct = 23,
  Event = 24,
  TypeParameter = 26,
};

std::optional<OutlineKind> outline_kind(const Syntax& declaration) {
  switch (std::get<Declaration>(declaration.kind)) {
    case Declaration::Const: return OutlineKind::Constant;
    case Declaration::TypeAlias: return OutlineKind::TypeParameter;
    case Declaration::Enum: return OutlineKind::Enum;
    case Declaration::Record: return OutlineKind::Struct;
    case Declaration::Var: return OutlineKind::Variable;
    case Declaration::Def: return OutlineKind::Function;
    case Declaration::Init: return OutlineKind::Constructor;
    case Declaration::Action: return OutlineKind::Method;
    case Declaration::Process: return OutlineKind::Class;
    case Declaration::Import: return OutlineKind::Module;
    case Declaration::Assume:
    case Declaration::Scenario:
    case Declaration::Refines:
    case Declaration::Property: return OutlineKind::Property;
    case Declaration::Unknown:
    case Declaration::After:
    case Declaration::Fair:
    case Declaration::ExpectViolated:
    case Declaration::ExpectDisabled: break;
  }
  return std::nullopt;
}

json::object outline_entry(const Syntax& node, OutlineKind kind) {
  return {{"name", node.name()},
          {"kind", static_cast<int>(kind)},
          {"range", range_of(node.span)},
          {"selectionRange", range_of(node.word)}};
}

/// The members of an enum, the fields of a record, and the labels of a process.
void add_outline_parts(const Syntax& node, json::array& entries) {
  for (const Syntax& part : node.children) {
    if (part.is(vet::Part::Member)) entries.push_back(outline_entry(part, OutlineKind::EnumMember));
    if (part.is(vet::Statement::Label)) entries.push_back(outline_entry(part, OutlineKind::Event));
    if (node.is(Declaration::Record) && part.is(vet::Part::Parameter))
      entries.push_back(outline_entry(part, OutlineKind::Field));
    add_outline_parts(part, entries);
  }
}

/// From the keyword of a declaration to its parameters, as they are written.
std::string heading_of(const Syntax& declaration) {
  const Syntax& parameters = declaration.parameters();
  Span heading = declaration.span.through(parameters.present() ? parameters.span : declaration.word);
  if (const vet::SyntaxList annotations = declaration.annotations(); !annotations.empty())
    heading.begin = annotations.back().get().span.end;
  const std::string text = heading.quote();
  return text.substr(text.starts_with(' ') ? 1 : 0);
}

std::string show_literal(const ir::Node& literal) {
  const ir::Type& type = *literal.type;
  if (type.is(ir::Type::Kind::Integer)) return std::to_string(literal.number);
  return to_string(type.is_scalar() ? ir::value_at_rank(type, static_cast<uint64_t>(literal.number))
                                    : ir::unpack(type, literal.packed.data()));
}

std::string escaped_for_markdown(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("\\`*_[]<>&#~|").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

std::string describe(const Symbol& symbol) {
  const Syntax& declaration = *symbol.declaration;
  const std::string type = symbol.type != nullptr ? to_string(*symbol.type) : declaration.type().span.quote();
  const auto typed = [&](const std::string& start, std::string_view sign) {
    return type.empty() ? start : fmt::format("{}{}{}", start, sign, type);
  };
  if (symbol.kind == Symbol::Kind::Type) return declaration.span.quote();
  if (declaration.is(Declaration::Def) || declaration.is(Declaration::Action))
    return typed(heading_of(declaration), " -> ");
  if (symbol.kind == Symbol::Kind::Member) return fmt::format("{}.{}", type, declaration.span.quote());
  if (symbol.kind == Symbol::Kind::Constant && symbol.literal != nullptr) {
    const ir::Node& literal = *symbol.literal;
    const std::string value = show_literal(literal);
    return fmt::format("{} = {}", typed(heading_of(declaration), ": "), shorten(value, longest_value));
  }
  const bool has_keyword = std::holds_alternative<Declaration>(declaration.kind) ||
                           declaration.is(vet::Statement::Let) || declaration.is(vet::Statement::Var);
  return typed(has_keyword ? heading_of(declaration) : std::string(declaration.name()), ": ");
}

std::string description_of(const Analysis& analysis, const Symbol& symbol) {
  const Syntax& declaration = *symbol.declaration;
  if (std::holds_alternative<Declaration>(declaration.kind)) return declaration.text;
  for (const vet::SyntaxTree& tree : analysis.resolution.trees) {
    if (tree.root.span.file == declaration.span.file) return tree.tokens_in(declaration.span).front().description;
  }
  return "";
}

json::value hover(const Analysis& analysis, uint32_t offset, bool in_markdown) {
  const Span word = analysis.word_at(offset);
  const Symbol* symbol = analysis.symbol_at(word);
  if (symbol == nullptr) return nullptr;
  std::string text = in_markdown ? fmt::format("```vervet\n{}\n```", describe(*symbol)) : describe(*symbol);
  if (const std::string description = description_of(analysis, *symbol); !description.empty())
    text += "\n\n" + (in_markdown ? escaped_for_markdown(description) : description);
  return json::object{{"contents", json::object{{"kind", in_markdown ? "markdown" : "plaintext"}, {"value", text}}},
                      {"range", range_of(word)}};
}

json::value definition(const Workspace& workspace, const Analysis& analysis, uint32_t offset) {
  if (const Symbol* symbol = analysis.symbol_at(analysis.word_at(offset))) return workspace.location_of(symbol->name());
  for (const Syntax& declaration : analysis.tree().root.children) {
    const Syntax& imported = declaration.value();
    if (!imported.is(vet::Expression::String) || offset < declaration.span.begin || offset > imported.span.end)
      continue;
    const std::string wanted =
        workspace.identity(std::filesystem::path(analysis.file().path()).parent_path() / imported.text);
    for (const SourceFile& source : analysis.resolution.model->sources) {
      if (workspace.identity(source.path()) == wanted) return workspace.location_of({&source, 0, 0});
    }
  }
  return nullptr;
}

json::array outline(const Workspace& workspace, const Analysis& analysis, bool is_nested) {
  json::array entries;
  for (const Syntax& declaration : analysis.tree().root.children) {
    const std::optional<OutlineKind> kind = outline_kind(declaration);
    if (!kind || declaration.name().empty()) continue;
    if (!is_nested) {
      entries.push_back(json::object{{"name", declaration.name()},
                                     {"kind", static_cast<int>(*kind)},
                                     {"location", workspace.location_of(declaration.span)}});
      continue;
    }
    json::object entry = outline_entry(declaration, *kind);
    if (const Symbol* symbol = analysis.declared_by(declaration)) entry["detail"] = describe(*symbol);
    add_outline_parts(declaration, entry["children"].emplace_array());
    entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace vervet::lsp
