// The rules that span declarations: history stays apart from the machine, and `init` chooses every symmetric value.
#include <fmt/core.h>

#include <algorithm>

#include "vet/lowering.hpp"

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

/// The fields that lead from a variable to one of its parts. Indices are left out.
using Path = std::vector<int64_t>;

/// Whether `place` is the part at `path` or holds it, given that the loops around it run over `looped`.
bool covers(const Node& place, const Variable* variable, const Path& path, const std::set<const Variable*>& looped,
            size_t& depth) {
  if (place.op == Op::Read) return place.variable == variable;
  if (!covers(place[0], variable, path, looped, depth)) return false;
  if (place.op == Op::Field) return depth < path.size() && path[depth++] == place.number;
  // With literal indices the elements are assigned one by one, and that is taken on trust.
  return place.op == Op::Index && (place[1].is_literal() || looped.contains(place[1].variable));
}

bool always_assigns(const Node& statement, const Variable* variable, const Path& path,
                    std::set<const Variable*>& looped) {
  const auto assigns = [&](const Node* part) { return always_assigns(*part, variable, path, looped); };
  size_t depth = 0;
  switch (statement.op) {
    case Op::Assign: return covers(statement[0], variable, path, looped, depth);
    case Op::Block: return std::ranges::any_of(statement.args, assigns);
    case Op::If: return assigns(statement.args[1]) && assigns(statement.args[2]);
    case Op::Call: return statement.function->writes.contains(variable);
    case Op::ForType: looped.insert(statement.variable); return assigns(statement.args[0]);
    default: return false;
  }
}

bool chooses_all(const Node& init, const Variable* variable, const Type& type, Path path) {
  if (!needs_a_choice(type)) return true;
  if (type.is(Type::Kind::Array)) return chooses_all(init, variable, *type.element, std::move(path));
  std::set<const Variable*> looped;
  if (!type.is(Type::Kind::Record)) return always_assigns(init, variable, path, looped);
  for (path.push_back(0); path.back() < std::ssize(type.parts); ++path.back()) {
    if (!chooses_all(init, variable, *type.parts[static_cast<size_t>(path.back())], path)) return false;
  }
  return true;
}

}  // namespace

void check_whole_model(Context& context, const std::vector<const ir::Function*>& after_blocks,
                       const std::vector<const Variable*>& unchosen) {
  mark_history(context, after_blocks);
  for (const Variable* variable : unchosen) {
    if (chooses_all(*context.model().starts[0].effect->body, variable, *variable->type, {})) continue;
    context.errors.record({variable->span,
                           fmt::format("'{}' has no first value, because its type is symmetric", variable->name),
                           "make it optional, or assign it in 'init'"});
  }
}

}  // namespace vervet::vet
