#include "ir/analysis/access_path.hpp"

namespace vervet::ir {

bool may_overlap(const ReachableCode& code, const AccessPath& a, const AccessPath& b) {
  if (a.root != b.root) {
    if (a.root->storage != Variable::Storage::Reference && b.root->storage != Variable::Storage::Reference)
      return false;
    const std::set referents = code.referents_of(a.root);
    const auto is_shared = [&](const Variable* referent) { return referents.contains(referent); };
    if (std::ranges::none_of(code.referents_of(b.root), is_shared)) return false;
    // Two places of one type are the same place, or have nothing in common, so their selectors can be compared.
    if (a.root->type != b.root->type) return true;
  }
  const auto may_match = [](const Selector& x, const Selector& y) {
    return (x.kind == Selector::Kind::Header) == (y.kind == Selector::Kind::Header) && x.values.overlaps(y.values);
  };
  const auto [end_of_a, end_of_b] = std::ranges::mismatch(a.selectors, b.selectors, may_match);
  return end_of_a == a.selectors.end() || end_of_b == b.selectors.end();
}

}  // namespace vervet::ir
