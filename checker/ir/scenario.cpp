#include "ir/scenario.hpp"

#include "ir/rewrite.hpp"

namespace vervet::ir {

void drop_assumptions(Model& model) {
  const auto drop = [&](const Node& node, Rewriter& rewriter) -> const Node* {
    const bool is_bound = node.op == Op::Assume && node.number != imposed_assumption &&
                          model.assumptions[static_cast<size_t>(node.number)].is_bound;
    return is_bound ? &model.nodes.emplace_back() : rewriter.rewrite_parts(node);
  };
  Rewriter(model, drop).rewrite_model();
}

}  // namespace vervet::ir
