// Rules, start states and properties, each with the rulesets, aliases and choices around it.
#pragma once

#include "frontend/murphi/lowering.hpp"

namespace vervet::murphi {

class Rules {
 public:
  explicit Rules(Context& context) : context_(context) {}

  void add(const Syntax& syntax);
  /// Adds what needs all the rules to be known.
  void finish();

 private:
  void add_within(const Syntax& syntax);
  void enter_quantifier(const Syntax& syntax);
  void add_action(const Syntax& syntax);
  void add_property(const Syntax& syntax);
  ir::Property& new_property(const Syntax& syntax, PropertyKind kind, std::string_view keyword);
  /// `condition` inside all that encloses it. Where there is no such instance, it counts as `otherwise`.
  const Node* enclosed(const Node* condition, bool otherwise);

  Context& context_;
  Variables parameters_;
  /// From the outside in: the Lets of aliases, and the conditions under which an instance exists.
  Nodes enclosing_;
  std::vector<int64_t> priorities_;
  Nodes assumptions_;
  /// How often each name has been asked for.
  std::map<std::string, unsigned> action_names_;
  std::map<std::string, unsigned> property_names_{{"deadlock", 1}, {"errors", 1}};
};

// implicit_code.cpp
/// Lets a rule fire only where none with a lower number is enabled.
void apply_priorities(Context& context, const std::vector<int64_t>& priorities);
/// Drops each step that ends in a state where `assumed` is false.
void apply_assumption(Context& context, const Node* assumed);
void sort_multisets_after_each_step(Context& context);
/// For each cover statement, whether anything that runs in a state hits it.
Nodes cover_conditions(Context& context);

}  // namespace vervet::murphi
