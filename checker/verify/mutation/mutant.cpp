#include "verify/mutation/mutant.hpp"

#include <map>
#include <utility>

#include "ir/variant.hpp"

namespace vervet {
namespace {

using ir::Function;
using ir::Node;

class Rewriter {
 public:
  Rewriter(const Mutation& mutation, ir::Model& mutant) : mutation_(mutation), mutant_(mutant) {}

  /// Its callees must have been through here.
  void rewrite(const Function& function) {
    const Node* body = rewritten(function.body);
    if (body == function.body) return;
    Function& copy = mutant_.functions.emplace_back(function);
    copies_[&function] = &copy;
    copy.body = function.recursive ? rewritten(function.body) : body;
  }

  const Function* rewritten(const Function* function) const {
    const auto found = copies_.find(function);
    return found != copies_.end() ? found->second : function;
  }

  /// A mutation only takes effects away, so what a node or a function is known to touch stays a safe bound.
  const Node* rewritten(const Node* node) {
    // The replacement may hold the site itself, and calls that must now lead to the copy of a recursive function.
    if (node == mutation_.site && !std::exchange(is_replacing_, true)) {
      const Node* replacement = rewritten(mutation_.replacement);
      is_replacing_ = false;
      return replacement;
    }
    Node* copy = nullptr;
    const auto own = [&] { return copy = copy != nullptr ? copy : &mutant_.nodes.emplace_back(*node); };
    if (node->function != nullptr && copies_.contains(node->function)) own()->function = rewritten(node->function);
    for (size_t i = 0; i < node->args.size(); ++i) {
      if (const Node* argument = rewritten(node->args[i]); argument != node->args[i]) own()->args[i] = argument;
    }
    return copy != nullptr ? copy : node;
  }

 private:
  const Mutation& mutation_;
  ir::Model& mutant_;
  bool is_replacing_ = false;
  std::map<const Function*, const Function*> copies_;
};

}  // namespace

MutantMaker::MutantMaker(const ir::Model& original) : original_(original) {
  for (const auto* actions : {&original.starts, &original.actions}) {
    for (const ir::Action& action : *actions) {
      functions_.push_back(action.effect);
      functions_.insert(functions_.end(), action.hooks.begin(), action.hooks.end());
      add_callees(*action.guard, functions_);
    }
  }
  for (const ir::Predicate& predicate : original.predicates) functions_.push_back(predicate.function);
  functions_ = with_callees(std::move(functions_));
}

std::shared_ptr<ir::Model> MutantMaker::make(const Mutation& mutation) const {
  std::shared_ptr<ir::Model> mutant = ir::variant_of(original_);
  Rewriter rewriter(mutation, *mutant);
  for (const Function* function : functions_) rewriter.rewrite(*function);
  for (auto* actions : {&mutant->starts, &mutant->actions}) {
    for (ir::Action& action : *actions) {
      action.effect = rewriter.rewritten(action.effect);
      action.guard = rewriter.rewritten(action.guard);
      for (const Function*& hook : action.hooks) hook = rewriter.rewritten(hook);
    }
  }
  // A property that calls a faulty function is misled by it, just as it would be by a fault in the source.
  for (ir::Predicate& predicate : mutant->predicates) predicate.function = rewriter.rewritten(predicate.function);
  return mutant;
}

}  // namespace vervet
