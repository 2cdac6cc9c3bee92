// Reads a file, and lowers its declarations and rules in order.
#include "frontend/murphi/load.hpp"

#include <algorithm>

#include "frontend/murphi/rules.hpp"
#include "support/text.hpp"

namespace vervet::murphi {
namespace {

bool is_declaration(const Syntax& syntax) {
  return syntax.form == Form::Const || syntax.form == Form::Type || syntax.form == Form::Var;
}

/// The value that the command line gives a constant. What the file says need not be valid, but its type counts if it
/// is.
const Node* overriding_value(Context& context, const Syntax& written, const std::string& name,
                             const std::string& text) {
  const std::vector<Syntax> given = parse_expressions(context.model().sources.emplace_back("-D " + name, text));
  if (given.size() > 1) throw InputError(given[1].span, "expected one value");
  const Node* value = constant(context, lower(context, given[0]));
  const Type* type = value->type;
  ErrorLog().attempt([&] { type = lower(context, written)->type; });
  if (common_type(context, type, value->type) == nullptr) fail_type(value, describe(type));
  return value;
}

void declare_constants(Context& context, const Syntax& syntax, const ir::LoadOptions& request) {
  for (const Syntax& name : syntax[0].parts) {
    const auto define = request.defines.find(name.name());
    const bool succeeded = context.errors.attempt([&] {
      context.scopes.declare(name.word, define != request.defines.end()
                                            ? overriding_value(context, syntax[1], define->first, define->second)
                                            : constant(context, lower(context, syntax[1])));
    });
    if (!succeeded) context.scopes.declare_broken(name.word);
  }
}

void collect_top_level_names(Context& context, const std::vector<Syntax>& file, const ir::LoadOptions& request) {
  std::vector<std::string> constants;
  for (const Syntax& syntax : file) {
    if (syntax.form == Form::Routine) context.scopes.declare_later(syntax.word);
    if (!is_declaration(syntax)) continue;
    for (const Syntax& name : syntax[0].parts) {
      context.scopes.declare_later(name.word);
      if (syntax.form == Form::Const) constants.push_back(name.name());
    }
  }
  account_for_defines(request, constants);
}

void add_view(Context& context, const std::string& text) {
  for (const Syntax& part : parse_expressions(context.model().sources.emplace_back("--view", text))) {
    const Node* value = without_effects(context, lower(context, part));
    if (may_assume(context, *value)) throw InputError(part.span, "a view cannot call a function that uses 'assume'");
    context.model().view.push_back(context.build.returning(part.span.quote(), value));
  }
}

std::unique_ptr<ir::Model> lower_file(const ir::LoadOptions& request, std::string_view text, Scalarsets scalarsets) {
  auto model = std::make_unique<ir::Model>();
  model->types.call_absence("undefined");
  const SourceFile& source = model->sources.emplace_back(request.paths[0], text);
  const std::vector<Syntax> file = parse_file(source);
  ErrorLog errors;
  Context context{ir::Builder(*model), request.evaluator, errors, scalarsets};
  collect_top_level_names(context, file, request);
  Rules rules(context);
  for (const Syntax& syntax : file) {
    if (syntax.form == Form::Const) {
      declare_constants(context, syntax, request);
    } else if (syntax.form == Form::Routine) {
      declare_routine(context, syntax);
    } else if (is_declaration(syntax)) {
      declare(context, syntax, nullptr);
    } else {
      rules.add(syntax);
    }
  }
  errors.throw_if_failed();
  if (model->starts.empty())
    throw InputError(Span{&source, 0, 0}, "the model has no startstate",
                     "add one that gives the variables their first values");
  rules.finish();
  if (!request.view.empty()) add_view(context, request.view);
  lay_out(*model);
  return model;
}

}  // namespace

std::unique_ptr<ir::Model> load(const ir::LoadOptions& request) {
  // Old models have comments and messages in many encodings. The scanner refuses such bytes anywhere else.
  const std::string text = replace_invalid_bytes(read_file(request.paths[0]));
  try {
    return lower_file(request, text, Scalarsets::ByDeclaration);
  } catch (const InputError&) {
    std::unique_ptr<ir::Model> model;
    if (!ErrorLog().attempt([&] { model = lower_file(request, text, Scalarsets::BySize); })) throw;
    return model;
  }
}

}  // namespace vervet::murphi
