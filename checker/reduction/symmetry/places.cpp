#include "reduction/symmetry/places.hpp"

namespace vervet::symmetry {
namespace {

using Storage = Variable::Storage;

bool are_apart(const Access& a, const Access& b, size_t step) {
  const Key& first = a.place.path[step];
  const Key& second = b.place.path[step];
  return first.kind == Key::Kind::Own &&
         (second.kind == Key::Kind::Own ||
          (second.kind == Key::Kind::Named && std::ranges::count(a.others, second.name) > 0));
}

}  // namespace

bool may_overlap(const Program& program, const Place& a, const Place& b) {
  if (a.root != b.root) {
    if (a.root->storage != Storage::Reference && b.root->storage != Storage::Reference) return false;
    const std::set referents = program.referents_of(a.root);
    const auto is_shared = [&](const Variable* referent) { return referents.contains(referent); };
    if (std::ranges::none_of(program.referents_of(b.root), is_shared)) return false;
    // Two places of one type are the same place, or have nothing in common.
    if (a.root->type != b.root->type) return true;
  }
  const auto may_match = [](const Key& x, const Key& y) {
    return x.kind != Key::Kind::Number || y.kind != Key::Kind::Number || x.number == y.number;
  };
  const auto [end_of_a, end_of_b] = std::ranges::mismatch(a.path, b.path, may_match);
  return end_of_a == a.path.end() || end_of_b == b.path.end();
}

bool may_meet(const Program& program, const Access& a, const Access& b) {
  const auto renews = [](const Access& read, const Access& write) {
    return std::ranges::any_of(read.renewed, [&](const Place& part) { return part.holds(write.place); });
  };
  if (!may_overlap(program, a.place, b.place) || renews(a, b) || renews(b, a)) return false;
  for (size_t step = 0;
       a.place.root->type == b.place.root->type && step < std::min(a.place.path.size(), b.place.path.size()); ++step) {
    if (are_apart(a, b, step) || are_apart(b, a, step)) return false;
  }
  return true;
}

}  // namespace vervet::symmetry
