#include "reduction/symmetry/audit.hpp"

#include <algorithm>

#include "ir/builder.hpp"
#include "reduction/symmetry/layout.hpp"
#include "reduction/symmetry/loops.hpp"
#include "reduction/symmetry/multiset_slots.hpp"
#include "reduction/symmetry/stale_slots.hpp"

namespace vervet::symmetry {
namespace {

using Kind = Type::Kind;

constexpr const char* depends_on_slots = "this depends on the order of a multiset's elements";

bool fills_a_multiset(const Node& loop) {
  bool fills = false;
  for_each_node_and_callee(loop,
                           [&](const Node& node) { fills |= node.op == Op::Push && node[0].type->is(Kind::Multiset); });
  return fills;
}

/// The type whose values a conversion takes for numbers, or for the positions of an array.
const Type* numbered_by(const Type& from, const Type& to) {
  if (&from == &to) return nullptr;
  const Type& source = *from.required();
  const Type& target = *to.required();
  if (source.is(Kind::Integer) != target.is(Kind::Integer)) return source.is(Kind::Integer) ? &target : &source;
  if (source.index != target.index) {
    for (const Type* index : {source.index, target.index}) {
      if (index != nullptr && index->has_symmetry) return index;
    }
  }
  return source.element != nullptr && target.element != nullptr ? numbered_by(*source.element, *target.element)
                                                                : nullptr;
}

class Audit {
 public:
  Audit(const ir::ReachableCode& code, std::span<const Type* const> types, const Budget& budget)
      : code_(code), types_(types), budget_(budget), slots_(code) {}

  std::vector<SymmetryBreak> run() && {
    check_slots();
    for (const Node* body : code_.bodies()) visit(*body, nullptr, *body);
    std::vector<SymmetryBreak> relevant;
    for (auto& [found, about] : breaks_) {
      found.types = symmetric_types_in(*about);
      // Until the step ends, a multiset keeps the order of the loop that filled it, whatever its elements are.
      if (about->has_multiset) {
        for (const Type* order : filling_orders_) find_symmetric_types(*order, found.types);
      }
      std::erase_if(found.types, [&](const Type* type) { return std::ranges::count(types_, type) == 0; });
      if (!found.types.empty()) relevant.push_back(std::move(found));
    }
    return relevant;
  }

 private:
  void report(SymmetryBreak found, const Type& about) {
    if (about.has_symmetry || about.has_multiset) breaks_.emplace_back(std::move(found), &about);
  }

  void report(const Node& node, const Type& about, std::string reason) {
    report({.span = node.span, .reason = std::move(reason)}, about);
  }

  void check_slots() {
    for (const Node* use : slots_.misuses()) report(*use, *(*use)[0].type, depends_on_slots);
    for (auto& [type, slots] : slots_.by_type()) {
      if (const Node* use = find_stale_slot(code_, *type, std::move(slots)))
        report(*use, *type, "another element may have taken the place of the chosen one");
    }
  }

  void visit(const Node& node, const Node* reduction, const Node& whole_body) {
    budget_.throw_if_stopped();
    check_value(node);
    if (const Type* order = order_of(node); order != nullptr && (order->has_symmetry || order->has_multiset)) {
      if (std::ranges::count(filling_orders_, order) == 0 && fills_a_multiset(node)) filling_orders_.push_back(order);
      if (auto found = find_order_dependence(code_, {node, reduction, whole_body}, budget_))
        report(std::move(*found), *order);
    }
    for (size_t i = 0; i < node.args.size(); ++i) {
      if (!slots_.is_proper(node, i)) visit(node[i], is_reduction(node.op) ? &node : reduction, whole_body);
    }
  }

  /// The type whose order is that of a loop's rounds.
  const Type* order_of(const Node& node) const {
    if (node.op == Op::ForEach) {
      const Type& collection = *node[0].type;
      if (collection.is(Kind::List) && !collection.is_sorted()) return nullptr;
      return collection.is(Kind::Array) ? collection.index : collection.element;
    }
    if (node.op != Op::ForType && node.op != Op::Tabulate) return nullptr;
    const Node* multiset = slots_.multiset_of(node.variable);
    return multiset != nullptr ? multiset->type : node.variable->type;
  }

  void check_value(const Node& node) {
    const bool names_a_slot = node.op == Op::Read || node.op == Op::ForRange || node.op == Op::ForEach;
    if (const Node* multiset = names_a_slot ? slots_.multiset_of(node.variable) : nullptr)
      report(node, *multiset->type, depends_on_slots);
    // A multiset is compared with its old self only to see whether it needs sorting.
    if (is_comparison(node.op) && node[0].type->has_multiset && !node[0].is_literal() && !node[1].is_literal() &&
        node[1].op != Op::Old)
      report(node, *node[0].type, "this compares multisets slot by slot");
    if (node.is_literal() && node.type->has_symmetry) check_constant(node);
    if (node.op == Op::Make && node.type->is(Kind::Array) && !std::ranges::all_of(node.args, [&](const Node* part) {
          return are_same(*part, node[0]) && !part->has_effects;
        }))
      report(node, *node.type->index, "this array gives each value an element of its own");
    if (const Type* numbered = numbered_in(node)) report(node, *numbered, "this takes the values in order");
  }

  static const Type* numbered_in(const Node& node) {
    if (node.op == Op::Convert) return numbered_by(*node[0].type, *node.type);
    if (node.op == Op::Index && node[0].type->is(Kind::Array)) return numbered_by(*node[1].type, *node[0].type->index);
    if (node.op == Op::Equal || node.op == Op::NotEqual) return numbered_by(*node[0].type, *node[1].type);
    if (node.op == Op::Least || node.op == Op::Greatest) return node.type;
    if (!is_comparison(node.op) && !is_arithmetic(node.op) && node.op != Op::ForRange) return nullptr;
    return node[node[0].type->has_symmetry ? 0 : 1].type;
  }

  void check_constant(const Node& node) {
    std::vector<Word> value = packed_form(node);
    if (!constants_.emplace(node.type, value).second) return;
    value.push_back(0);
    for (const Type* type : symmetric_types_in(*node.type)) {
      if (std::ranges::count(types_, type) == 0) continue;
      const Layout layout(Group({type}), std::array{Part{node.type}}, node.type->bits);
      std::vector<Word> image(value.size());
      const auto changes_it = [&](const Permutation& permutation) {
        layout.permute(value.data(), permutation, image.data());
        return image != value;
      };
      if (std::ranges::any_of(layout.group.generators(), changes_it))
        report(node, *type, "this constant singles out one of the values");
    }
  }

  const ir::ReachableCode& code_;
  std::span<const Type* const> types_;
  const Budget& budget_;
  MultisetSlots slots_;
  std::set<std::pair<const Type*, std::vector<Word>>> constants_;
  /// The orders of the loops that add to a multiset.
  std::vector<const Type*> filling_orders_;
  /// Each break, with the type whose order or values it is about.
  std::vector<std::pair<SymmetryBreak, const Type*>> breaks_;
};

}  // namespace

std::vector<SymmetryBreak> audit(const ir::ReachableCode& code, std::span<const Type* const> types,
                                 const Budget& budget) {
  return Audit(code, types, budget).run();
}

}  // namespace vervet::symmetry
