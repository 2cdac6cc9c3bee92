#include "ir/analysis/influence.hpp"

#include <algorithm>

#include "ir/analysis/may_fail.hpp"

namespace vervet::ir {
namespace {

/// The variable that a statement declares or assigns, unless it stands for another place.
const Variable* assigned_by(const Node& statement) {
  const Variable* target = statement.op == Op::Let  ? statement.variable
                           : is_write(statement.op) ? root_of(statement[0])
                                                    : nullptr;
  return target != nullptr && target->storage != Variable::Storage::Reference ? target : nullptr;
}

bool only_computes(const Node& expression) {
  bool is_plain = !expression.has_effects && !may_fail(expression);
  for_each_node(expression, [&](const Node& node) {
    is_plain &= !is_write(node.op) && node.op != Op::Return && node.op != Op::Break;
  });
  return is_plain;
}

/// Whether a statement always runs through, and does nothing but assign variables by their own names.
bool only_assigns(const Node& statement) {
  const Op op = statement.op;
  const bool is_compound = op == Op::Block || op == Op::If || op == Op::ForType || op == Op::ForEach;
  if (!is_compound && (assigned_by(statement) == nullptr || may_fail(statement))) return false;
  return std::ranges::all_of(statement.args, [](const Node* part) {
    return part->type != nullptr ? only_computes(*part) : only_assigns(*part);
  });
}

void add_variables_read(const Node& code, std::set<const Variable*>& variables) {
  for_each_node(code, [&](const Node& node) {
    if (node.op == Op::Read) variables.insert(node.variable);
    if (node.op == Op::Call) variables.insert(node.function->reads.begin(), node.function->reads.end());
  });
}

class InfluenceAnalysis {
 public:
  ConeOfInfluence<const Variable*> run(const Model& model) && {
    for (const Action& action : model.actions) {
      visit(*action.guard);
      follow(*action.effect);
      for (const Function* hook : action.hooks) follow(*hook);
    }
    while (!pending_.empty()) {
      const Function* function = pending_.back();
      pending_.pop_back();
      visit(*function->body);
    }
    return std::move(cone_);
  }

 private:
  void follow(const Function& function) {
    if (followed_.insert(&function).second) pending_.push_back(&function);
  }

  /// Whatever is read outside the statements that only assign is observed.
  void visit(const Node& node) {
    if (node.type == nullptr && only_assigns(node)) return add_flows(node, {});
    if (node.op == Op::Read || node.op == Op::Isolated || node.op == Op::Trial || node.op == Op::Completes) {
      std::set<const Variable*> read;
      add_variables_read(node, read);
      for (const Variable* variable : read) cone_.observe(variable);
    }
    if (node.op == Op::Call) follow(*node.function);
    for (const Node* part : node.args) visit(*part);
  }

  /// `sources` decide whether the statement is run, and how often.
  void add_flows(const Node& statement, std::set<const Variable*> sources) {
    for (const Node* part : statement.args) {
      if (part->type != nullptr) add_variables_read(*part, sources);
    }
    if (const Variable* target = assigned_by(statement)) {
      for (const Variable* source : sources) cone_.add_flow(source, target);
    }
    for (const Node* part : statement.args) {
      if (part->type == nullptr) add_flows(*part, sources);
    }
  }

  ConeOfInfluence<const Variable*> cone_;
  std::set<const Function*> followed_;
  std::vector<const Function*> pending_;
};

}  // namespace

ConeOfInfluence<const Variable*> influence_on_steps(const Model& model) { return InfluenceAnalysis().run(model); }

}  // namespace vervet::ir
