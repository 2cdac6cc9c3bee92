#include "frontend/vet/format/format.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <stdexcept>

#include "frontend/vet/format/layout.hpp"

namespace vervet::vet {
namespace {

bool is_same_syntax(const Syntax& a, const Syntax& b) {
  // The word of a setting is a whole dotted name, with any spaces in it. Its children are compared instead.
  return a.kind == b.kind && a.role == b.role && a.text == b.text && (a.name() == b.name() || a.is(Part::Setting)) &&
         std::ranges::equal(a.children, b.children, is_same_syntax);
}

bool parses_to(const std::string& text, const SyntaxTree& tree) {
  const SourceFile file("", text);
  ErrorLog errors;
  return is_same_syntax(parse_file(file, errors).root, tree.root) && !errors.failed();
}

}  // namespace

std::string formatted(const std::string& path, std::string_view text) {
  const SourceFile file(path, text);
  ErrorLog errors;
  const SyntaxTree tree = parse_file(file, errors);
  errors.throw_if_failed();
  formatting::Layout layout = formatting::read_layout(tree);
  break_lines(layout);
  // A `;` at the end of a line matters in rare places, such as between `set` and a variable named `of`.
  for (const bool keeps_semicolons : {false, true}) {
    std::string result = print(layout, keeps_semicolons);
    if (!parses_to(result, tree)) continue;
    if (const size_t end = text.find('\n'); end != std::string_view::npos && text.substr(0, end).ends_with('\r'))
      boost::replace_all(result, "\n", "\r\n");
    return result;
  }
  throw std::logic_error("formatting would change the meaning of " + path);
}

}  // namespace vervet::vet
