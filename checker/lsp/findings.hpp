// What the editor shows for one open document without being asked: errors, and the results of a check.
#pragma once

#include "lsp/workspace.hpp"

namespace vervet::lsp {

enum class Severity : uint8_t { Error = 1, Warning, Information, Hint };

/// A few words to show beside a property.
struct Remark {
  /// The name of the property, and the end of its declaration.
  json::object range;
  json::object position;
  std::string text;
};

struct Findings {
  /// By the URI of the file that they are in, which may be an import.
  std::map<std::string, json::array> diagnostics;
  std::vector<Remark> remarks;
};

/// Puts each finding in its place in one document.
class FindingsBuilder {
 public:
  /// `tree` is the document's, or null if its text cannot be read.
  FindingsBuilder(const Workspace& workspace, const Document& document, const vet::SyntaxTree* tree)
      : workspace_(workspace), document_(document), tree_(tree) {}

  /// An error in another file is shown there, and also at the import.
  void add(const Diagnostic& diagnostic, Severity severity);
  json::object& add(json::object range, std::string_view message, Severity severity);
  void add_remark(const Span& name, const Span& declaration, std::string text);

  bool is_here(const Location& where) const { return where.line > 0 && where.file == document_.path; }
  /// The token at that place if it is in the document, else the import that leads there, else the first token.
  Span anchor_for(const Location& where) const;
  /// The declaration that this span is in, or null.
  const vet::Syntax* declaration_at(const Span& span) const;
  json::object related(const Location& where, std::string_view message) const;

  Findings findings;

 private:
  const Workspace& workspace_;
  const Document& document_;
  const vet::SyntaxTree* tree_;
};

/// The errors that the first two passes find, with no evaluator.
Findings find_errors(const Workspace& workspace, const Document& document);

}  // namespace vervet::lsp
