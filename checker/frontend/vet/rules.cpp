// The rules that span declarations: history stays apart from the machine, and `init` chooses every symmetric value.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/vet/lowering.hpp"

namespace vervet::vet {
namespace {

void mark_history(Context& context, const std::vector<const ir::Function*>& after_blocks) {
  std::map<const Variable*, const ir::Function*> first_user;
  for (const ir::Action& action : context.model().actions) {
    const ir::Function* guard = context.build.returning("guard", action.guard);
    for (const auto* used : {&action.effect->reads, &guard->reads}) {
      for (const Variable* variable : *used) first_user.emplace(variable, action.effect);
    }
  }
  for (const ir::Function* block : after_blocks) {
    for (Variable* variable : context.model().state) {
      if (!block->writes.contains(variable)) continue;
      variable->history = true;
      if (!first_user.contains(variable)) continue;
      context.errors.record(
          {block->span,
           fmt::format("this assigns '{}', which the action '{}' uses", variable->name, first_user[variable]->name),
           "an 'after' block may assign only variables that no action reads or writes"});
    }
  }
}

/// Follows `init` to see that one symmetric part of a variable is assigned on every way through, before it is read.
class Choice {
 public:
  /// The fields and indices that lead from the variable to the part.
  using Path = std::vector<int64_t>;

  Choice(const Variable* variable, const Path& path, const std::vector<const Variable*>& arguments)
      : variable_(variable), path_(path), arguments_(arguments) {}

  bool is_made_by(const Node& statement) const {
    switch (statement.op) {
      case Op::Assign: return holds_it(statement[0]) && !is_too_late(statement[1]);
      case Op::If: return !is_too_late(statement[0]) && is_made_by(statement[1]) && is_made_by(statement[2]);
      case Op::Call: return statement.function->writes.contains(variable_);
      case Op::ForType:
      case Op::ForRange:
      case Op::While: return is_made_by(*statement.args.back());
      case Op::Block:
        for (const Node* part : statement.args) {
          if (is_made_by(*part)) return true;
          if (is_too_late(*part)) break;
        }
        return false;
      default: return false;
    }
  }

 private:
  /// How far along the path a place goes, if it can be on it.
  std::optional<size_t> depth_of(const Node& place) const {
    if (place.op == Op::Read) return place.variable == variable_ ? std::optional<size_t>(0) : std::nullopt;
    const auto depth = place.op == Op::Field || place.op == Op::Index ? depth_of(place[0]) : std::nullopt;
    if (!depth || *depth == path_.size()) return std::nullopt;
    const ir::Interval parts = place.op == Op::Field ? ir::Interval{place.number, place.number} : bounds_of(place[1]);
    // An argument picks one element, and leaves the others.
    const bool picks_one =
        place.op == Op::Index && parts.span() > 0 && std::ranges::count(arguments_, place[1].variable) > 0;
    return parts.contains(path_[*depth]) && !picks_one ? std::optional(*depth + 1) : std::nullopt;
  }
  bool holds_it(const Node& place) const { return depth_of(place).has_value(); }

  /// Whether the node reads the part, or may end `init`.
  bool is_too_late(const Node& node) const {
    if (node.op == Op::Return || root_of(node) == variable_) return node.op == Op::Return || holds_it(node);
    return std::any_of(node.args.begin() + (node.op == Op::Assign ? 1 : 0), node.args.end(),
                       [&](const Node* part) { return is_too_late(*part); });
  }

  const Variable* variable_;
  const Path& path_;
  const std::vector<const Variable*>& arguments_;
};

bool chooses_all(const ir::Function& init, const Variable* variable, const Type& type, Choice::Path path) {
  if (!needs_a_choice(type)) return true;
  if (type.is(Type::Kind::Symmetric)) return Choice(variable, path, init.parameters).is_made_by(*init.body);
  const bool is_array = type.is(Type::Kind::Array);
  const ir::Interval parts = is_array ? type.index->values : ir::Interval{0, std::ssize(type.parts) - 1};
  path.push_back(0);
  for (uint64_t i = 0; i <= parts.span(); ++i) {
    path.back() = parts.low + static_cast<int64_t>(i);
    if (!chooses_all(init, variable, is_array ? *type.element : *type.parts[i], path)) return false;
  }
  return true;
}

}  // namespace

void check_whole_model(Context& context, const std::vector<const ir::Function*>& after_blocks,
                       const std::vector<const Variable*>& unchosen) {
  mark_history(context, after_blocks);
  for (const Variable* variable : unchosen) {
    if (chooses_all(*context.model().starts[0].effect, variable, *variable->type, {})) continue;
    context.errors.record({variable->span,
                           fmt::format("'{}' has no first value, because its type is symmetric", variable->name),
                           "make it optional, or assign all of it in 'init' before it is read"});
  }
}

}  // namespace vervet::vet
