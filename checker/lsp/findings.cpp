#include "lsp/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "lsp/positions.hpp"

namespace vervet::lsp {
namespace {

json::object diagnostic_json(json::object range, std::string_view message, Severity severity) {
  return {{"range", std::move(range)},
          {"severity", static_cast<int>(severity)},
          {"source", "vervet"},
          {"message", message}};
}

}  // namespace

json::object& FindingsBuilder::add(json::object range, std::string_view message, Severity severity) {
  return findings.diagnostics[document_.uri]
      .emplace_back(diagnostic_json(std::move(range), message, severity))
      .get_object();
}

void FindingsBuilder::add(const Diagnostic& diagnostic, Severity severity) {
  const std::string message = diagnostic.message + (diagnostic.hint.empty() ? "" : "\n" + diagnostic.hint);
  if (tree_ == nullptr || diagnostic.where.line == 0 || is_here(diagnostic.where)) {
    add(range_of(diagnostic), message, severity);
    return;
  }
  const std::string uri = workspace_.uri_of(diagnostic.where.file);
  findings.diagnostics[uri].push_back(diagnostic_json(range_of(diagnostic), message, severity));
  if (severity != Severity::Error) return;
  const std::string name = std::filesystem::path(diagnostic.where.file).filename();
  json::object& at_import = add(range_of(anchor_for(diagnostic.where)),
                                fmt::format("{}:{}: {}", name, diagnostic.where.line, diagnostic.message), severity);
  at_import["relatedInformation"].emplace_array().push_back(
      json::object{{"location", json::object{{"uri", uri}, {"range", range_of(diagnostic)}}}, {"message", message}});
}

void FindingsBuilder::add_remark(const Span& name, const Span& declaration, std::string text) {
  findings.remarks.push_back({range_of(name), position_of(*declaration.file, declaration.end), std::move(text)});
}

Span FindingsBuilder::anchor_for(const Location& where) const {
  const std::vector<Token>& tokens = tree_->tokens;
  if (is_here(where)) {
    const auto is_before = [&](const Token& token) {
      const Location start = token.span.location();
      return std::pair(start.line, start.column) < std::pair(where.line, where.column);
    };
    if (const auto token = std::ranges::partition_point(tokens, is_before); token != tokens.end()) return token->span;
  }
  const vet::Syntax* first_import = nullptr;
  for (const vet::Syntax& declaration : tree_->root.children) {
    const vet::Syntax& imported = declaration.value();
    if (where.file.empty() || !imported.is(vet::Expression::String)) continue;
    const std::string path = std::filesystem::path(document_.path).parent_path() / imported.text;
    if (workspace_.identity(path) == workspace_.identity(where.file)) return imported.span;
    if (first_import == nullptr) first_import = &imported;
  }
  if (first_import != nullptr) return first_import->span;
  const auto first = std::ranges::find_if_not(tokens, &Token::is_trivia);
  return first != tokens.end() ? first->span : tree_->root.span;
}

const vet::Syntax* FindingsBuilder::declaration_at(const Span& span) const {
  const std::vector<vet::Syntax>& all = tree_->root.children;
  const auto found =
      std::ranges::upper_bound(all, span.begin, {}, [](const vet::Syntax& node) { return node.span.end; });
  return found != all.end() ? &*found : nullptr;
}

json::object FindingsBuilder::related(const Location& where, std::string_view message) const {
  const json::object line_start = position_of({where.file, where.line, 1}, "");
  json::object location = is_here(where) || where.line == 0
                              ? workspace_.location_of(anchor_for(where))
                              : json::object{{"uri", workspace_.uri_of(where.file)},
                                             {"range", json::object{{"start", line_start}, {"end", line_start}}}};
  return {{"location", std::move(location)}, {"message", message}};
}

Findings find_errors(const Workspace& workspace, const Document& document) {
  const Analysis analysis(workspace, document.path, Constants::Folded);
  FindingsBuilder builder(workspace, document, analysis.is_readable() ? &analysis.tree() : nullptr);
  for (const Diagnostic& error : analysis.resolution.errors.diagnostics()) builder.add(error, Severity::Error);
  return std::move(builder.findings);
}

}  // namespace vervet::lsp
