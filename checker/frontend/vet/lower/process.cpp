#include "frontend/vet/lower/process.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "frontend/vet/lower/labels.hpp"
#include "frontend/vet/lower/lower.hpp"
#include "ir/analysis/live_variables.hpp"
#include "ir/constant_switches.hpp"
#include "ir/rewrite.hpp"

namespace vervet::vet {
namespace {

class ProcessLowering {
 public:
  ProcessLowering(ir::Builder& build, const ProcessCode& process, const ir::Evaluator& evaluator)
      : build_(build),
        process_(process),
        evaluator_(evaluator),
        body_(*with_resumable_loops(build, *process.body)),
        names_(record_of_copy(*process.state).names),
        fields_(record_of_copy(*process.state).parts),
        label_type_(fields_[0]->element),
        end_(label_type_->names.size()),
        first_forgettable_(fields_.size()),
        live_at_(end_ + 1) {}

  LoweredProcess run() && {
    for (size_t i = 0; i < process_.variables.size(); ++i) field_of_[process_.variables[i]->variable] = i + 1;
    for (size_t label = 0; label < end_; ++label) cuts_.push_back(code_from_label(build_, body_, label, end_));
    store_live_locals();
    const Exits exits = exits_of(body_);
    // A process that never ends needs no value for its end, which often saves a bit.
    if (!exits.falls_through && !exits.returns) fields_[0] = label_type_;
    process_.state->type = type_of_copies(build_, process_, names_, fields_);

    LoweredProcess lowered{initialiser()};
    const std::set<size_t> switched_off = labels_switched_off();
    for (size_t label = 0; label < end_; ++label) {
      const Node* is_next = build_.equality(Op::Equal, {}, field(0), label_value(label));
      lowered.steps.push_back({switched_off.contains(label) ? build_.boolean(false) : is_next, step(label)});
    }
    return lowered;
  }

 private:
  static void find_statements(const Node& statement, Nodes& labels, std::vector<const Variable*>& locals) {
    if (label_of(statement)) labels.push_back(&statement);
    if (statement.op == Op::Let) locals.push_back(statement.variable);
    for (const Node* part : statement.args) {
      if (part->type == nullptr) find_statements(*part, labels, locals);
    }
  }

  void store_live_locals() {
    Nodes labels;
    find_statements(body_, labels, locals_);
    for (const Variable* local : locals_) {
      for (const Node* label : labels) {
        if (!is_live_after(*label, local, body_)) continue;
        const auto position = static_cast<size_t>(label->number - 1);
        if (!field_of_.contains(local)) field_of_[local] = field_for(*local, position);
        live_at_[position].insert(field_of_[local]);
      }
    }
    // A step cannot declare a symmetric value afresh without singling one out.
    for (size_t label = 0; label < end_; ++label) {
      std::set<const Variable*> declared;
      for (const Variable* local : used_before_declared(*cuts_[label], declared)) {
        if (!has_first_value(*local->type)) field_of_[local] = field_for(*local, label);
      }
    }
  }

  /// The locals that were declared in an earlier step, and are assigned afresh in this code and so not stored.
  std::vector<const Variable*> used_before_declared(const Node& code, std::set<const Variable*>& declared) const {
    std::vector<const Variable*> found;
    for_each_node(code, [&](const Node& node) {
      if (node.variable == nullptr || !declared.insert(node.variable).second || node.op != Op::Read) return;
      if (!field_of_.contains(node.variable) && std::ranges::count(locals_, node.variable) > 0)
        found.push_back(node.variable);
    });
    return found;
  }

  const Type* finite_type(const Variable& local, size_t label) const {
    if (!process_.needs_finite_types) return local.type;
    const bool has_bounds = local.bounds.low > INT64_MIN && local.bounds.high < INT64_MAX;
    if (local.type->is_unbounded() && has_bounds) return build_.types().range(local.bounds);
    if (!has_unbounded_part(*local.type)) return local.type;
    throw InputError(local.span,
                     fmt::format("'{}' lives across the label '{}', so it is part of the state and needs a finite type",
                                 local.span.quote(), label_type_->names[label]),
                     fmt::format("state one in place of {}, with a range such as 0..9. A loop takes its type from the "
                                 "ends of its range",
                                 to_string(*local.type)));
  }

  /// A forgotten local is `none`. Locals of one name and type are never in scope together, so they share a field.
  size_t field_for(const Variable& local, size_t label) {
    const Type* type = finite_type(local, label);
    if (!type->is(Type::Kind::Optional)) type = build_.types().optional(type);
    for (int number = 1;; ++number) {
      const std::string name = number == 1 ? local.name : fmt::format("{}#{}", local.name, number);
      const auto index = static_cast<size_t>(std::ranges::find(names_, name) - names_.begin());
      if (index == names_.size()) {
        names_.push_back(name);
        fields_.push_back(type);
        return index;
      }
      const bool may_be_nested = name == "_" || name.starts_with("_.") || name.starts_with("_#");
      if (index >= first_forgettable_ && fields_[index] == type && !may_be_nested) return index;
    }
  }

  /// The labels that only the values of constants keep the process from.
  std::set<size_t> labels_switched_off() {
    std::set<size_t> labels;
    const auto note = [&](size_t label) { return labels.insert(label), true; };
    const auto excuse = [&](size_t label) { return labels.erase(label), true; };
    const auto rules_out = [&](const Node& condition, bool truth) {
      return condition.uses_constant && constants_rule_out(&condition, truth, process_.parameters, build_, evaluator_);
    };
    exits_of(body_, {note});
    exits_of(body_, {excuse, rules_out});
    return labels;
  }

  const Node* label_value(size_t label) {
    return build_.make(Op::Literal, label_type_, {}, {}, static_cast<int64_t>(label));
  }

  /// A field of the running copy.
  const Node* field(size_t index, const Span& span = {}) {
    const Node* place = build_.read(process_.state, {});
    for (const Variable* parameter : process_.parameters)
      place = build_.make(Op::Index, place->type->element, {}, {place, build_.read(parameter, {})});
    return build_.make(Op::Field, fields_[index], span, {place}, static_cast<int64_t>(index));
  }

  const Node* assign(size_t index, const Node* value, const Span& span = {}) {
    return build_.statement(Op::Assign, span, {field(index, span), build_.convert(value, fields_[index])});
  }

  /// Moves locals into the state. Code that stands in several steps stays one node, so a mutant changes it in each.
  const Node* in_state(const Node& code) {
    const auto rule = [&](const Node& node, ir::Rewriter& rewriter) {
      const Node*& known = in_state_[&node];
      if (known == nullptr) known = move_into_state(node, rewriter);
      return known;
    };
    return ir::Rewriter(build_.model(), rule).rewrite(code);
  }

  const Node* move_into_state(const Node& node, ir::Rewriter& rewriter) {
    const Variable* local = node.op == Op::Assign && node[0].op == Op::Read ? node[0].variable : node.variable;
    if (const auto stored = field_of_.find(local); stored != field_of_.end()) {
      if (node.op == Op::Read) return build_.convert(field(stored->second, node.span), node.type);
      // A `let` cannot be dropped as an assignment can, so it has no text for a mutant to change.
      if (node.op == Op::Let || node.op == Op::Assign)
        return assign(stored->second, rewriter.rewrite(*node.args.back()), node.op == Op::Let ? Span{} : node.span);
    }
    if (node.op == Op::Read && node.variable == process_.state) return build_.read(node.variable, node.span);
    const Node* moved = rewriter.rewrite_parts(node);
    if (root_of(node) != process_.state || (*moved)[0].type == node[0].type) return moved;
    // This reads a copy as it was laid out before the other locals were added.
    Node place = *moved;
    place.type = place.op == Op::Index ? place[0].type->element : fields_[static_cast<size_t>(place.number)];
    const Node* retyped = build_.add(std::move(place));
    return node.op == Op::Field ? build_.convert(retyped, node.type) : retyped;
  }

  const Node* initialiser() {
    Nodes statements{assign(0, label_value(0))};
    for (const Node* variable : process_.variables) statements.push_back(in_state(*variable));
    const Node* code = build_.block(std::move(statements));
    for (const Variable* parameter : process_.parameters)
      code = build_.binding(Op::ForType, parameter, process_.state->span, {code});
    return code;
  }

  /// Notes the next label, and forgets those of the fields in use that are dead there.
  const Node* arrival(size_t label, const std::set<size_t>& in_use) {
    Nodes statements;
    if (label != end_) statements.push_back(assign(0, label_value(label)));
    if (label == end_ && fields_[0] != label_type_) statements.push_back(assign(0, build_.zero(fields_[0], {})));
    for (const size_t index : in_use) {
      if (index >= first_forgettable_ && !live_at_[label].contains(index))
        statements.push_back(assign(index, build_.zero(fields_[index], {})));
    }
    return build_.block(std::move(statements));
  }

  const Node* step(size_t label) {
    Nodes statements;
    std::set<const Variable*> declared;
    for (const Node* statement : cuts_[label]->args) {
      for (const Variable* local : used_before_declared(*statement, declared))
        statements.push_back(build_.binding(Op::Let, local, {}, {build_.zero(local->type, {})}));
      statements.push_back(statement);
    }
    const Node& code = *build_.statement(Op::Block, cuts_[label]->span, std::move(statements));
    std::set<size_t> in_use = live_at_[label];
    for_each_node(code, [&](const Node& node) {
      if (field_of_.contains(node.variable)) in_use.insert(field_of_[node.variable]);
    });
    const auto arrive = [&](const Node& node, ir::Rewriter& rewriter) {
      const std::optional<size_t> next = label_of(node);
      return next ? arrival(*next, in_use) : rewriter.rewrite_parts(node);
    };
    return ir::Rewriter(build_.model(), arrive).rewrite(*in_state(code));
  }

  ir::Builder& build_;
  const ProcessCode& process_;
  const ir::Evaluator& evaluator_;
  const Node& body_;
  /// These two describe the record of a copy.
  std::vector<std::string> names_;
  std::vector<const Type*> fields_;
  const Type* label_type_;
  /// The number of labels, which also stands for the end of the process.
  size_t end_;
  size_t first_forgettable_;
  /// For each label, the fields that may still be read there.
  std::vector<std::set<size_t>> live_at_;
  /// For each label, the code up to the next.
  Nodes cuts_;
  /// Those that are declared after the leading `var`s.
  std::vector<const Variable*> locals_;
  std::map<const Variable*, size_t> field_of_;
  std::map<const Node*, const Node*> in_state_;
};

}  // namespace

bool has_unbounded_part(const Type& type) {
  return type.is_unbounded() || (type.element != nullptr && has_unbounded_part(*type.element));
}

const Type* type_of_copies(ir::Builder& build, const ProcessCode& process, std::vector<std::string> names,
                           std::vector<const Type*> fields) {
  const Type* type = build.types().new_record(process.state->name, std::move(names), std::move(fields));
  for (size_t i = process.parameters.size(); i-- > 0;) type = build.types().array(process.parameters[i]->type, type);
  return ir::Builder::checked(type, process.state->span);
}

const Type& record_of_copy(const Variable& state) {
  const Type* type = state.type;
  while (type->is(Type::Kind::Array)) type = type->element;
  return *type;
}

LoweredProcess lower_process(ir::Builder& build, const ProcessCode& process, const ir::Evaluator& evaluator) {
  return ProcessLowering(build, process, evaluator).run();
}

}  // namespace vervet::vet
