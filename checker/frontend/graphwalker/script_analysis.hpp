// Looks at all the scripts of a drawing together: which variables there are, their types, which of them a guard
// depends on (the cone of influence), and how far those may count.
#pragma once

#include <set>

#include "frontend/graphwalker/script.hpp"
#include "ir/load_options.hpp"

namespace vervet::graphwalker {

enum class ScriptType : uint8_t { Unknown, Boolean, Number, String };

/// A parsed script, with its names resolved.
struct Script {
  /// This is null for the view.
  const Element* owner = nullptr;
  /// As in "the guard `n > 0` of the edge e_Add".
  std::string description;
  /// What a guard or a view computes.
  Term term;
  /// What an action does.
  std::vector<Assignment> assignments;

  Location where() const { return owner != nullptr ? owner->span.location() : Location{}; }
  [[noreturn]] void refuse(const std::string& why) const;
};

struct ScriptVariable {
  enum class Limit : uint8_t {
    None,   // it only ever takes constants
    Bound,  // a step that would leave its range is cut
    Cap,    // the top of its range stands for all greater values
  };

  std::string name;
  /// A global variable has no model.
  std::optional<size_t> model;
  std::string title;
  ScriptType type = ScriptType::Unknown;
  /// Whether a guard or the view depends on it. The other variables are no part of the state.
  bool is_relevant = false;
  /// Whether every walk sets it before anything can read it.
  bool is_set_at_start = false;
  /// The values that a number may have, and what keeps it among them.
  ir::Interval range{0, 0};
  Limit limit = Limit::None;
};

class ScriptAnalysis {
 public:
  /// Throws InputError, with every script that it refuses.
  ScriptAnalysis(Drawing& drawing, const ir::LoadOptions& options);

  std::vector<ScriptVariable> variables;
  std::map<const Element*, std::vector<Script>> actions;
  std::map<const Element*, Script> guards;
  std::vector<std::pair<std::string, Script>> view;
  /// Every string constant.
  std::set<std::string> strings;
  /// How far from zero the counter with the widest bound may go, if any has a bound.
  std::optional<int64_t> widest_bound;

  ScriptType type_of(const Term& term) const;
  /// Whether the element's actions assign a relevant variable.
  bool changes_state(const Element& element) const;
  /// Whether a script might read an unset variable, divide by zero or overflow.
  bool may_fail() const;

 private:
  void read_actions(const Element& element, std::string_view kind, ErrorLog& errors);
  void read_guard(const DrawnEdge& edge);
  void read_view(const std::string& text);
  size_t variable_for(std::string name, const Script& script, bool is_global);
  void resolve(Term& term, const Script& script, bool is_global);
  void give_titles();
  void infer_types();
  void find_relevant_variables();
  void check_types(const Term& term, const Script& script, bool is_condition) const;
  void find_variables_set_at_start();
  void warn_of_unset_variables();
  void choose_ranges(const ir::LoadOptions& options);
  void cap_counters();
  void bound_counters(std::optional<int64_t> bound);
  template <class Visit>
  void for_each_assignment(const Visit& visit) const {
    for (const Element* element : elements_) {
      for (const Script& script : actions.at(element)) {
        for (const Assignment& assignment : script.assignments) visit(script, assignment.target, assignment.value);
      }
    }
  }

  Drawing& drawing_;
  /// The models, the vertices and the edges, each in the order of the files.
  std::vector<const Element*> elements_;
  std::map<std::pair<std::optional<size_t>, std::string>, size_t> indices_;
};

}  // namespace vervet::graphwalker
