// A state is a place and the variables that matter. Shared vertices are one place, so a jump is no step, unless their
// actions make it matter which of them a walk is at: then an edge's action makes the jump to its source first.
#include "frontend/graphwalker/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "frontend/graphwalker/dead_edges.hpp"
#include "ir/builder.hpp"
#include "support/text.hpp"

namespace vervet::graphwalker {
namespace {

using ir::Node;
using ir::Nodes;
using ir::Op;
using Storage = ir::Variable::Storage;

class Lowering {
 public:
  Lowering(ir::Model& model, const Drawing& drawing, const Program& program)
      : model_(model), build_(model), drawing_(drawing), program_(program) {}

  void run() {
    declare_places();
    declare_variables();
    add_start();
    for (size_t edge = 0; edge < drawing_.edges.size(); ++edge) add_edge(edge);
    add_proper_ends();
    for (const auto& [name, script] : program_.view) {
      const Term& term = script.terms[0];
      const bool is_variable = term.kind == Term::Kind::Name;
      model_.view.push_back(
          build_.returning(name, is_variable ? build_.read(variable_of(term), {}) : value(term, script)));
    }
    lay_out(model_);
  }

 private:
  void declare_places() {
    std::vector<std::string> names;
    std::set<std::string> given;
    const auto add_place = [&](std::string name) {
      while (!given.insert(name).second) name += '\'';
      names.push_back(std::move(name));
    };
    place_of_.resize(drawing_.vertices.size());
    for (const std::vector<size_t>& group : drawing_.groups) {
      const auto acts = [&](size_t vertex) { return program_.changes_state(drawing_.vertices[vertex]); };
      const bool is_one_place = group.size() > 1 && std::ranges::none_of(group, acts);
      if (is_one_place) add_place(drawing_.vertices[group[0]].shared_state);
      for (const size_t vertex : group) {
        if (!is_one_place) add_place(drawing_.vertices[vertex].title);
        place_of_[vertex] = names.size() - 1;
      }
    }
    before_start_ = names.size();
    if (drawing_.start_edge) add_place("Start");
    place_ = add_variable(std::string(place_name), build_.types().new_enum("Vertex", std::move(names)));
  }

  void declare_variables() {
    ir::Types& types = build_.types();
    std::vector<std::string> strings(program_.strings.begin(), program_.strings.end());
    if (!strings.empty()) string_type_ = types.new_enum("String", std::move(strings));
    for (const ScriptVariable& variable : program_.variables) {
      const ir::Type* type = variable.sort == Sort::String   ? string_type_
                             : variable.sort == Sort::Number ? types.range(variable.range)
                                                             : types.boolean();
      variables_.push_back(variable.matters ? add_variable(variable.title, types.optional(type)) : nullptr);
      if (variable.matters && variable.is_set_at_start && !drawing_.start_edge) variables_.back()->type = type;
    }
  }

  ir::Variable* add_variable(std::string name, const ir::Type* type) {
    return model_.state.emplace_back(build_.variable(std::move(name), type, drawing_.models[0].span, Storage::State));
  }

  const ir::Variable* variable_of(const Term& name) const {
    return name.number == place_index ? place_ : variables_[static_cast<size_t>(name.number)];
  }

  const Node* member(const ir::Type* type, size_t index) { return build_.literal(type, {index}, {}); }
  const Node* block(Nodes statements) { return build_.statement(Op::Block, {}, std::move(statements)); }
  const Node* move_to(size_t place) {
    return build_.statement(Op::Assign, {}, {build_.read(place_, {}), member(place_->type, place)});
  }
  const Node* is_at(size_t place) {
    return build_.equality(Op::Equal, {}, build_.read(place_, {}), member(place_->type, place));
  }
  const Node* either(Nodes options) {
    return options.size() == 1 ? options[0] : build_.test(Op::Or, {}, std::move(options));
  }

  static Span span_of(const Script& script) { return script.owner != nullptr ? script.owner->span : Span{}; }

  const Node* read(const Term& name, const Script& script) {
    const Span span = span_of(script);
    const Node* stored = build_.read(variable_of(name), span);
    if (stored->type == stored->type->required()) return stored;
    const Node* known = build_.convert(stored, stored->type->required());
    if (program_.variables[static_cast<size_t>(name.number)].is_set_at_start && script.owner != nullptr) return known;
    const Node* is_set = build_.equality(Op::NotEqual, span, stored, build_.zero(stored->type, span));
    ir::Function* reader = build_.function(name.text, span);
    reader->result = known->type;
    const std::string message = fmt::format("{} reads {} before it is set", script.description, name.text);
    define(*reader,
           block({build_.with_text(Op::Assert, span, message, {is_set}), build_.statement(Op::Return, span, {known})}));
    return build_.call(reader, span, {});
  }

  /// JavaScript's conversions: to a number, and to a truth.
  const Node* number(const Term& term, const Script& script) {
    const Node* own = value(term, script);
    if (program_.sort_of(term) == Sort::Number) return build_.convert(own, build_.types().integer());
    return build_.make(Op::Choose, build_.types().integer(), own->span, {own, whole(1), whole(0)});
  }
  const Node* whole(int64_t value) { return build_.convert(build_.integer(value), build_.types().integer()); }

  const Node* truth(const Term& term, const Script& script) {
    switch (program_.sort_of(term)) {
      case Sort::Number: return build_.test(Op::NotEqual, span_of(script), {number(term, script), whole(0)});
      case Sort::String: return strings_differ(term, {.kind = Term::Kind::String}, script);
      default: return value(term, script);
    }
  }

  /// A view may compare the place, whose type is another, with a string.
  const Node* strings_differ(const Term& left, const Term& right, const Script& script) {
    if (left.kind == Term::Kind::String && right.kind != Term::Kind::String) return strings_differ(right, left, script);
    const Node* first = value(left, script);
    const std::vector<std::string>& names = first->type->names;
    const auto index = static_cast<size_t>(std::ranges::find(names, right.text) - names.begin());
    const Node* second = right.kind != Term::Kind::String ? value(right, script)
                         : index < names.size()           ? member(first->type, index)
                                                          : nullptr;
    if (second == nullptr)
      return build_.test(Op::Or, {}, {build_.equality(Op::NotEqual, {}, first, first), build_.boolean(true)});
    if (first->type != second->type) script.refuse("the vertex can be compared only with a string constant");
    return build_.equality(Op::NotEqual, span_of(script), first, second);
  }

  const Node* value(const Term& term, const Script& script) {
    const Span span = span_of(script);
    switch (term.kind) {
      case Term::Kind::Boolean: return build_.boolean(term.number != 0, span);
      case Term::Kind::Number: return build_.integer(term.number, span);
      case Term::Kind::String:
        return member(string_type_, static_cast<size_t>(std::ranges::lower_bound(string_type_->names, term.text) -
                                                        string_type_->names.begin()));
      case Term::Kind::Name: return read(term, script);
      case Term::Kind::Operation: break;
    }
    const Term& left = term.operands[0];
    const Term& right = term.operands.back();
    if (term.op == Op::Not) return build_.test(Op::Not, span, {truth(left, script)});
    if (term.op == Op::And || term.op == Op::Or)
      return build_.test(term.op, span, {truth(left, script), truth(right, script)});
    if (term.op == Op::Choose) {
      const auto option = [&](const Term& part) {
        return program_.sort_of(part) == Sort::Number ? number(part, script) : value(part, script);
      };
      const Node* then = option(term.operands[1]);
      const Node* otherwise = option(right);
      if (then->type != otherwise->type) script.refuse("the vertex can only be compared");
      return build_.make(Op::Choose, then->type, span, {truth(left, script), then, otherwise});
    }
    if (ir::is_arithmetic(term.op))
      return build_.add({.op = term.op,
                         .type = build_.types().integer(),
                         .span = span,
                         .args = {number(left, script), number(right, script)},
                         .text = script.description});
    if (term.is_strict && program_.sort_of(left) != program_.sort_of(right))
      return build_.boolean(term.op == Op::NotEqual, span);
    if (program_.sort_of(left) != Sort::String)
      return build_.test(term.op, span, {number(left, script), number(right, script)});
    const Node* differ = strings_differ(left, right, script);
    return term.op == Op::NotEqual ? differ : build_.test(Op::Not, span, {differ});
  }

  const Node* assign(size_t target, const Term& term, const Script& script) {
    const Span span = span_of(script);
    const ScriptVariable& variable = program_.variables[target];
    const Node* assigned = variable.sort == Sort::Number ? number(term, script) : value(term, script);
    Nodes statements;
    if (variable.limit == ScriptVariable::Limit::Cap) {
      assigned = build_.arithmetic(Op::Minimum, span, assigned, whole(variable.range.high));
    }
    if (variable.limit == ScriptVariable::Limit::Bound && term.kind != Term::Kind::Number) {
      const ir::Variable* fresh = build_.variable("new value", assigned->type, span);
      statements.push_back(build_.binding(Op::Let, fresh, span, {assigned}));
      assigned = build_.read(fresh, span);
      for (const auto& [op, limit] :
           {std::pair(Op::GreaterEqual, variable.range.low), {Op::LessEqual, variable.range.high}}) {
        statements.push_back(build_.add(
            {.op = Op::Assume,
             .span = span,
             .args = {build_.test(op, span, {assigned, whole(limit)})},
             .number = ir::Imposed,
             .text = fmt::format("{} would pass its bound of {}, which --bound raises", variable.title, limit)}));
      }
    }
    const ir::Variable* stored = variables_[target];
    statements.push_back(
        build_.statement(Op::Assign, span, {build_.read(stored, span), build_.convert(assigned, stored->type)}));
    return block(std::move(statements));
  }

  const Node* actions_of(const Element& element) {
    const Node*& known = lowered_[&element];
    if (known != nullptr) return known;
    Nodes statements;
    for (const Script& script : program_.actions.at(&element)) {
      for (size_t i = 0; i < script.terms.size(); ++i) {
        if (variables_[script.targets[i]] != nullptr)
          statements.push_back(assign(script.targets[i], script.terms[i], script));
      }
    }
    return known = block(std::move(statements));
  }

  const Node* visit(size_t vertex) {
    return block({move_to(place_of_[vertex]), actions_of(drawing_.vertices[vertex])});
  }

  void add_action(std::vector<ir::Action>& actions, const std::string& name, const Span& span, const Node* guard,
                  Nodes body) {
    ir::Function* effect = build_.function(name, span);
    define(*effect, block(std::move(body)));
    actions.push_back({.effect = effect, .guard = guard});
  }

  void add_start() {
    Nodes body;
    for (const DrawnModel& model : drawing_.models) body.push_back(actions_of(model));
    body.push_back(drawing_.start_vertex ? visit(*drawing_.start_vertex) : move_to(before_start_));
    add_action(model_.starts, "start", drawing_.models[0].span, build_.boolean(true), std::move(body));
  }

  const Node* guard_of(const DrawnEdge& edge) {
    const auto guard = program_.guards.find(&edge);
    return guard == program_.guards.end() ? build_.boolean(true) : truth(guard->second.terms[0], guard->second);
  }

  /// Whether a walk at the edge's target could make the jump, and take the edge back there.
  const Node* passes_after(Nodes jump, const DrawnEdge& edge) {
    constexpr int64_t mark = 1;
    jump.push_back(build_.make(Op::Cover, nullptr, edge.span, {guard_of(edge)}, mark));
    const Node* trial = build_.make(Op::Trial, build_.types().boolean(), edge.span, {block(std::move(jump))}, mark);
    return build_.test(Op::And, edge.span, {is_at(place_of_[edge.target]), trial});
  }

  void add_edge(size_t index) {
    const DrawnEdge& edge = drawing_.edges[index];
    Nodes ways;
    Nodes body;
    if (index == drawing_.start_edge) ways.push_back(is_at(before_start_));
    if (edge.source) {
      const size_t source = *edge.source;
      ways.push_back(build_.test(Op::And, edge.span, {is_at(place_of_[source]), guard_of(edge)}));
      if (place_of_[source] == place_of_[edge.target]) loops_.push_back(ways.back());
      for (const size_t other : drawing_.groups[drawing_.group_of[source]]) {
        if (place_of_[other] == place_of_[source]) continue;
        // The guard must see what the jump's actions did.
        Nodes jump;
        for (const size_t vertex : drawing_.jump(other, source)) jump.push_back(actions_of(drawing_.vertices[vertex]));
        if (other == edge.target) loops_.push_back(passes_after(jump, edge));
        jump.push_back(build_.when(build_.test(Op::Not, {}, {guard_of(edge)}), build_.statement(Op::Discard, {})));
        ways.push_back(is_at(place_of_[other]));
        body.push_back(build_.when(ways.back(), block(std::move(jump))));
      }
    }
    body.insert(body.end(), {actions_of(edge), visit(edge.target)});
    add_action(model_.actions, edge.title, edge.span, ways.empty() ? build_.boolean(false) : either(std::move(ways)),
               std::move(body));
  }

  /// A dead end is where no edge can be taken. One that leads back to its vertex is a way on, though it changes
  /// nothing.
  void add_proper_ends() {
    if (loops_.empty()) return;
    const Formula can_loop = build_.atom(either(std::move(loops_)), {}, PredicateInfo::Scope::State);
    model_.properties.push_back({.heading = {.name = "can_loop", .kind = PropertyKind::Final}, .formula = can_loop});
  }

  ir::Model& model_;
  ir::Builder build_;
  const Drawing& drawing_;
  const Program& program_;
  ir::Variable* place_ = nullptr;
  std::vector<size_t> place_of_;
  size_t before_start_ = 0;
  const ir::Type* string_type_ = nullptr;
  /// Null for those that do not matter.
  std::vector<ir::Variable*> variables_;
  std::map<const Element*, const Node*> lowered_;
  Nodes loops_;
};

}  // namespace

bool is_drawing(const std::string& path) {
  return boost::iends_with(path, ".json") || boost::iends_with(path, ".graphml");
}

std::unique_ptr<ir::Model> load(const ir::LoadOptions& request) {
  account_for_defines(request, {});
  auto model = std::make_unique<ir::Model>();
  Drawing& drawing = model->front_end.emplace<Drawing>();
  ErrorLog errors;
  for (const std::string& path : request.paths) {
    errors.attempt([&] {
      if (!is_drawing(path)) throw InputError(Location{path}, "only .json and .graphml files join into one drawing");
      const SourceFile& file = model->sources.emplace_back(path, read_file(path));
      (boost::iends_with(path, ".json") ? read_json : read_graphml)(file, drawing);
    });
  }
  errors.throw_if_failed();
  drawing.finish(request.start_element);
  const Program program(drawing, request);
  Lowering(*model, drawing, program).run();
  model->warnings = drawing.warnings;
  model->imposed_bound = drawing.widest_bound;
  if (request.for_walks) drawing.is_dead = prove_edges_dead(drawing, program);
  for (size_t index = 0; index < drawing.edges.size() && !request.for_walks; ++index) {
    const DrawnEdge& edge = drawing.edges[index];
    if (const auto why = drawing.why_no_path(index)) {
      model->warnings.emplace_back(edge.span.location(), fmt::format("the edge {} is dead: {}", edge.title, *why));
    }
  }
  return model;
}

const Drawing* drawing_of(const ir::Model& model) { return std::any_cast<Drawing>(&model.front_end); }

}  // namespace vervet::graphwalker
