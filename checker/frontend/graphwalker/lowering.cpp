// Shared vertices are one value of the variable `vertex`, unless their actions make it matter at which of them a walk
// is. An edge's action first jumps to the edge's source, so that jump is no step. Any other jump is an action of its
// own, which exists only where it can change a variable or is the only sure way to visit a vertex.
#include "frontend/graphwalker/lowering.hpp"

#include <algorithm>

#include "frontend/graphwalker/goals.hpp"
#include "frontend/graphwalker/script_lowering.hpp"

namespace vervet::graphwalker {
namespace {

using ir::Node;
using ir::Nodes;
using ir::Op;

class DrawingLowering {
 public:
  DrawingLowering(ir::Model& model, const Drawing& drawing, const ScriptAnalysis& analysis)
      : model_(model), build_(model), drawing_(drawing), analysis_(analysis) {
    declare_control();
    scripts_.emplace(model, analysis, drawing.models[0].span, !drawing.starts[0].edge);
  }

  std::vector<ActionMeaning> list_actions(bool adds_goal_only_steps) const {
    std::vector<ActionMeaning> meanings{{std::nullopt, drawing_.starts[0].vertex, 0}};
    std::vector<bool> has_unguarded_edge(drawing_.vertices.size());
    for (size_t index = 0; index < drawing_.edges.size(); ++index) {
      const DrawnEdge& edge = drawing_.edges[index];
      meanings.push_back({index, edge.target, drawing_.start_with(index)});
      if (edge.source && !analysis_.guards.contains(&edge)) has_unguarded_edge[*edge.source] = true;
    }
    for (size_t start = 1; start < drawing_.starts.size(); ++start) {
      if (!drawing_.starts[start].edge) meanings.push_back({std::nullopt, drawing_.starts[start].vertex, start});
    }
    for (size_t vertex = 0; vertex < drawing_.vertices.size(); ++vertex) {
      if (drawing_.group_around(vertex).size() == 1 || !drawing_.is_on_a_path[drawing_.group_of[vertex]]) continue;
      if (jumps_matter(vertex) || (adds_goal_only_steps && !has_unguarded_edge[vertex]))
        meanings.push_back({std::nullopt, vertex});
    }
    return meanings;
  }

  void run(const std::vector<ActionMeaning>& meanings, ElementGoals goals) {
    goals_ = std::move(goals);
    add_first_start();
    const std::vector<uint32_t> weights = drawing_.edge_weights();
    const uint32_t heaviest = weights.empty() ? 1 : std::ranges::max(weights);
    for (const ActionMeaning& meaning : std::span(meanings).subspan(1)) {
      if (meaning.edge) {
        add_edge(*meaning.edge, meaning.start);
      } else if (meaning.start) {
        add_later_start(*meaning.start);
      } else {
        add_jump(meaning.vertex);
      }
      // A jump or a later start is as likely as the likeliest edge.
      model_.actions.back().traits.weight = meaning.edge ? weights[*meaning.edge] : heaviest;
    }
    add_dead_end_properties();
    for (const auto& [name, script] : analysis_.view)
      model_.view.push_back(build_.returning(name, scripts_->view_of(script)));
    lay_out(model_);
  }

 private:
  void declare_control() {
    std::vector<std::string> names;
    std::set<std::string> given;
    const auto add_name = [&](std::string name) {
      while (!given.insert(name).second) name += '\'';
      names.push_back(std::move(name));
    };
    control_value_.resize(drawing_.vertices.size());
    for (const std::vector<size_t>& group : drawing_.groups) {
      const auto acts = [&](size_t vertex) { return analysis_.changes_state(drawing_.vertices[vertex]); };
      const bool is_merged = group.size() > 1 && std::ranges::none_of(group, acts);
      if (is_merged) add_name(drawing_.vertices[group[0]].shared_state);
      for (const size_t vertex : group) {
        if (!is_merged) add_name(drawing_.vertices[vertex].title);
        control_value_[vertex] = names.size() - 1;
      }
    }
    before_start_ = names.size();
    if (drawing_.starts[0].edge) add_name("Start");
    model_.control = add_variable(std::string(control_name), "Vertex", std::move(names));
    if (drawing_.starts.size() == 1) return;
    std::vector<std::string> models;
    models.reserve(drawing_.starts.size());
    for (const Start& start : drawing_.starts)
      models.push_back(drawing_.models[drawing_.vertices[start.vertex].model].title);
    last_start_ = add_variable("last start", "Model", std::move(models));
  }

  const ir::Variable* add_variable(std::string name, std::string type_name, std::vector<std::string> members) {
    const ir::Type* type = build_.types().new_enum(std::move(type_name), std::move(members));
    return model_.state.emplace_back(
        build_.variable(std::move(name), type, drawing_.models[0].span, ir::Variable::Storage::State));
  }

  /// Whether the vertex is shared, and a jump within its group can change a variable.
  bool jumps_matter(size_t vertex) const {
    const std::vector<size_t>& group = drawing_.group_around(vertex);
    return control_value_[group.front()] != control_value_[group.back()];
  }

  const Node* any_of(Nodes options) {
    return options.size() == 1 ? options[0] : build_.test(Op::Or, {}, std::move(options));
  }
  const Node* has_value(const ir::Variable* variable, size_t value) {
    return build_.equality(Op::Equal, {}, build_.read(variable, {}), build_.literal(variable->type, {value}, {}));
  }
  const Node* set_value(const ir::Variable* variable, size_t value) {
    return build_.assign(variable, build_.literal(variable->type, {value}, {}));
  }
  const Node* is_at(size_t vertex) { return has_value(model_.control, control_value_[vertex]); }

  const Node* mark(const Element& element) {
    Nodes marks;
    for (const size_t goal : goals_.at(&element))
      marks.push_back(build_.make(Op::Mark, nullptr, {}, {build_.boolean(true)}, static_cast<int64_t>(goal)));
    return build_.block(std::move(marks));
  }
  const Node* pass(const Element& element) { return build_.block({mark(element), scripts_->actions_of(element)}); }
  const Node* visit(size_t vertex) {
    return build_.block({set_value(model_.control, control_value_[vertex]), pass(drawing_.vertices[vertex])});
  }

  const Node* can_start(size_t start) {
    const Node* has_begun = build_.boolean(true);
    if (drawing_.starts[0].edge) has_begun = build_.negation(has_value(model_.control, before_start_));
    if (start == 0) return build_.negation(has_begun);
    Nodes earlier;
    for (size_t index = 0; index < start; ++index) earlier.push_back(has_value(last_start_, index));
    ways_on_.push_back(build_.test(Op::And, {}, {has_begun, any_of(std::move(earlier))}));
    return ways_on_.back();
  }

  ir::Action action(const std::string& name, const Span& span, const Node* guard, Nodes statements) {
    const Node* body = build_.block(std::move(statements));
    ir::Function* effect = build_.function(name, span, scripts_->parameters_in(*body));
    define(*effect, body);
    return {.effect = effect, .guard = guard};
  }

  void add_first_start() {
    Nodes body;
    for (const DrawnModel& model : drawing_.models) body.push_back(scripts_->actions_of(model));
    const Start& first = drawing_.starts[0];
    body.push_back(first.edge ? set_value(model_.control, before_start_) : visit(first.vertex));
    model_.starts.push_back(action("start", drawing_.models[0].span, build_.boolean(true), std::move(body)));
  }

  void add_later_start(size_t start) {
    const size_t index = drawing_.starts[start].vertex;
    const Vertex& vertex = drawing_.vertices[index];
    model_.actions.push_back(action("start at " + vertex.title, vertex.span, can_start(start),
                                    {set_value(last_start_, start), visit(index)}));
  }

  void add_jump(size_t index) {
    const Vertex& vertex = drawing_.vertices[index];
    Nodes origins;
    for (const size_t other : drawing_.group_around(index)) {
      if (drawing_.vertices[other].model != vertex.model) origins.push_back(is_at(other));
    }
    model_.actions.push_back(
        action("jump to " + vertex.title, vertex.span, any_of(std::move(origins)), {visit(index)}));
  }

  /// Adds the conditions under which a walk may be at the edge's source, or jump there. Returns the jump.
  const Node* reach_source(const DrawnEdge& edge, Nodes& conditions) {
    const size_t source = *edge.source;
    const Node* guard = scripts_->guard_of(edge);
    conditions.push_back(build_.test(Op::And, {}, {is_at(source), guard}));
    if (jumps_matter(source)) ways_on_.push_back(conditions.back());
    if (control_value_[source] == control_value_[edge.target]) loops_.push_back(conditions.back());
    Nodes statements;
    for (const size_t other : drawing_.group_around(source)) {
      if (control_value_[other] == control_value_[source]) continue;
      // The guard must see what the jump's actions did.
      Nodes jump;
      for (const size_t vertex : drawing_.jumps_between(other, source)) jump.push_back(pass(drawing_.vertices[vertex]));
      jump.push_back(build_.when(build_.negation(guard), build_.statement(Op::Discard, {})));
      conditions.push_back(is_at(other));
      statements.push_back(build_.when(conditions.back(), build_.block(std::move(jump))));
    }
    if (drawing_.group_around(source).size() > 1) statements.push_back(mark(drawing_.vertices[source]));
    return build_.block(std::move(statements));
  }

  void add_edge(size_t index, std::optional<size_t> start) {
    const DrawnEdge& edge = drawing_.edges[index];
    Nodes conditions;
    const Node* before = edge.source ? reach_source(edge, conditions) : build_.block({});
    if (start) {
      // As a start, the edge makes no jump and its guard is not evaluated.
      conditions.insert(conditions.begin(), can_start(*start));
      before = build_.when(conditions[0], *start > 0 ? set_value(last_start_, *start) : build_.block({}), before);
    }
    const Node* guard = conditions.empty() ? build_.boolean(false) : any_of(std::move(conditions));
    model_.actions.push_back(action(edge.title, edge.span, guard, {before, pass(edge), visit(edge.target)}));
    const Node* own_guard = scripts_->guard_of(edge);
    const bool is_switched_off = !start && own_guard->is_literal() && own_guard->number == 0 &&
                                 analysis_.guards.at(&edge).term.has_fixed_values();
    model_.actions.back().is_switched_off = model_.goals[index].is_excused = is_switched_off;
  }

  /// A dead end is where no edge can be taken. That differs from a state that cannot change in two ways.
  void add_dead_end_properties() {
    // An edge that leads back to its vertex is a way on, though it may change nothing.
    if (!loops_.empty()) {
      model_.properties.push_back({.heading = {.name = "can_loop", .kind = PropertyKind::Final},
                                   .formula = build_.atom(any_of(loops_), {}, PredicateInfo::Scope::State)});
    }
    // Jumps change the state, but are no way on unless they lead to an edge.
    Nodes among_jumps;
    for (size_t vertex = 0; vertex < drawing_.vertices.size(); ++vertex) {
      if (jumps_matter(vertex)) among_jumps.push_back(is_at(vertex));
    }
    if (among_jumps.empty()) return;
    ways_on_.push_back(build_.negation(any_of(std::move(among_jumps))));
    Formula can_go_on = build_.atom(any_of(ways_on_), {}, PredicateInfo::Scope::State);
    can_go_on.text = "an edge can be taken";
    Formula in_the_end = Formula::of(Formula::Op::EF, std::move(can_go_on));
    in_the_end.text = "EF(an edge can be taken)";
    model_.properties.push_back({.heading = {.name = "no_endless_jumps",
                                             .description = "Jumps between shared vertices always lead to some edge.",
                                             .kind = PropertyKind::Ctl,
                                             .is_about_deadlock = true},
                                 .formula = Formula::of(Formula::Op::AG, std::move(in_the_end))});
  }

  ir::Model& model_;
  ir::Builder build_;
  const Drawing& drawing_;
  const ScriptAnalysis& analysis_;
  std::optional<ScriptLowering> scripts_;
  ElementGoals goals_;
  /// The value of the control variable at each vertex, and before a start edge is taken.
  std::vector<size_t> control_value_;
  size_t before_start_ = 0;
  /// The model whose start was used last. There is no such variable where a drawing has one start.
  const ir::Variable* last_start_ = nullptr;
  /// The conditions of the edges that lead back to their own vertex.
  Nodes loops_;
  /// The conditions under which a walk can leave a group in which jumps matter.
  Nodes ways_on_;
};

}  // namespace

void lower(ir::Model& model, const std::shared_ptr<const Drawing>& drawing, const ScriptAnalysis& scripts,
           const ir::LoadOptions& options) {
  DrawingLowering lowering(model, *drawing, scripts);
  const std::vector<ActionMeaning> meanings = lowering.list_actions(options.adds_goal_only_steps);
  lowering.run(meanings, declare_goals(model, drawing, meanings));
}

}  // namespace vervet::graphwalker
