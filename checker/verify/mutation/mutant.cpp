#include "verify/mutation/mutant.hpp"

#include <utility>

#include "ir/rewrite.hpp"

namespace vervet {

std::shared_ptr<ir::Model> make_mutant(const ir::Model& original, const Mutation& mutation) {
  std::shared_ptr<ir::Model> mutant = ir::variant_of(original);
  mutant->has_sound_bounds = false;
  bool is_replacing = false;
  const auto replace_site = [&](const ir::Node& node, ir::Rewriter& rewriter) {
    // The replacement may hold the site itself, and calls that must now lead to the copy of a recursive function.
    if (&node != mutation.site || std::exchange(is_replacing, true)) return rewriter.rewrite_parts(node);
    const ir::Node* replacement = rewriter.rewrite(*mutation.replacement);
    is_replacing = false;
    return replacement;
  };
  // A property that calls a faulty function is misled by it, just as it would be by a fault in the source.
  ir::Rewriter(*mutant, replace_site).rewrite_model();
  return mutant;
}

}  // namespace vervet
