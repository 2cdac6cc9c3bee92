// A symmetric type has no first value. So `init` must assign each symmetric part of a variable that has no
// initialiser, on every path, before that part is read.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "frontend/vet/lower/lower.hpp"

namespace vervet::vet {
namespace {

/// One part of a variable.
struct VariablePart {
  const Variable* variable = nullptr;
  /// The fields and indices that lead from the variable to the part.
  std::vector<int64_t> path;
  const std::vector<const Variable*>& init_parameters;

  bool is_assigned_by(const Node& statement) const {
    if (statement.op == Op::Assign) return is_in(statement[0]) && !is_needed_by(statement[1]);
    if (statement.op == Op::If)
      return !is_needed_by(statement[0]) && is_assigned_by(statement[1]) && is_assigned_by(statement[2]);
    if (statement.op == Op::Call) return statement.function->writes.contains(variable);
    if (is_loop(statement.op) && statement.op != Op::ForEach) return is_assigned_by(*statement.args.back());
    if (statement.op != Op::Block) return false;
    for (const Node* step : statement.args) {
      if (is_assigned_by(*step)) return true;
      if (is_needed_by(*step)) return false;
    }
    return false;
  }

  /// How far along the path a place goes, if it can be on it.
  std::optional<size_t> depth_of(const Node& place) const {
    if (place.op == Op::Read) return place.variable == variable ? std::optional<size_t>(0) : std::nullopt;
    const auto depth = place.op == Op::Field || place.op == Op::Index ? depth_of(place[0]) : std::nullopt;
    if (!depth || *depth == path.size()) return std::nullopt;
    const ir::Interval parts = place.op == Op::Field ? ir::Interval{place.number, place.number} : bounds_of(place[1]);
    // An argument picks one element, and leaves the others.
    const bool picks_one =
        place.op == Op::Index && parts.span() > 0 && std::ranges::count(init_parameters, place[1].variable) > 0;
    return parts.contains(path[*depth]) && !picks_one ? std::optional(*depth + 1) : std::nullopt;
  }
  bool is_in(const Node& place) const { return depth_of(place).has_value(); }

  /// Whether the node reads the part, or may end `init`.
  bool is_needed_by(const Node& node) const {
    if (node.op == Op::Return) return true;
    if (root_of(node) == variable) return is_in(node);
    return std::any_of(node.args.begin() + (node.op == Op::Assign ? 1 : 0), node.args.end(),
                       [&](const Node* operand) { return is_needed_by(*operand); });
  }
};

bool assigns_all(const ir::Function& init, VariablePart part, const Type& type) {
  if (has_first_value(type)) return true;
  if (type.is(Type::Kind::Symmetric) || type.is(Type::Kind::Variant)) return part.is_assigned_by(*init.body);
  const bool is_array = type.is(Type::Kind::Array);
  const ir::Interval positions = is_array ? type.index->values : ir::Interval{0, std::ssize(type.parts) - 1};
  part.path.push_back(0);
  for (uint64_t i = 0; i <= positions.span(); ++i) {
    part.path.back() = positions.low + static_cast<int64_t>(i);
    if (!assigns_all(init, part, is_array ? *type.element : *type.parts[i])) return false;
  }
  return true;
}

}  // namespace

bool has_first_value(const Type& type) {
  if (type.is(Type::Kind::Array)) return has_first_value(*type.element);
  if (type.is(Type::Kind::Variant)) return has_first_value(*type.parts[0]);
  return !type.is(Type::Kind::Symmetric) &&
         std::ranges::all_of(type.parts, [](const Type* part) { return has_first_value(*part); });
}

void check_definite_assignment(const Program& program, const ir::Function& init, ErrorLog& errors) {
  for (const Variable* variable : program.uninitialised) {
    if (assigns_all(init, {variable, {}, init.parameters}, *variable->type)) continue;
    errors.record({variable->span,
                   fmt::format("'{}' has no first value, because its type is symmetric", variable->name),
                   "make it optional, or assign all of it in 'init' before it is read"});
  }
}

}  // namespace vervet::vet
