// All the scripts of a drawing together: which variables there are, their types, which of them a guard depends on,
// and how far those may count.
#pragma once

#include <set>

#include "frontend/graphwalker/drawing.hpp"
#include "frontend/graphwalker/script.hpp"
#include "ir/load_options.hpp"

namespace vervet::graphwalker {

enum class Sort : uint8_t { Unknown, Boolean, Number, String };

/// A parsed script, in whose terms a name's `number` is the index of its variable.
struct Script {
  /// Null for the view.
  const Element* owner = nullptr;
  /// As in "the guard `n > 0` of the edge e_Add".
  std::string description;
  /// What a guard or a view computes; or else the values that an action gives to its targets.
  std::vector<Term> terms;
  std::vector<size_t> targets;

  [[noreturn]] void refuse(const std::string& why) const;
};

struct ScriptVariable {
  enum class Limit : uint8_t {
    None,   // it only ever takes constants
    Bound,  // a step that would leave its range is not explored
    Cap,    // the top of its range stands for all that lies beyond
  };

  std::string name;
  /// Nothing for a global.
  std::optional<size_t> model;
  std::string title;
  Sort sort = Sort::Unknown;
  /// Whether a guard or the view depends on it. The others are no part of the state.
  bool matters = false;
  /// Whether every walk sets it before anything can read it.
  bool is_set_at_start = false;
  /// Of a number: all that it may be, and what keeps it so.
  ir::Interval range{0, 0};
  Limit limit = Limit::None;
};

class Program {
 public:
  /// Throws InputError, with every script that it refuses.
  Program(Drawing& drawing, const ir::LoadOptions& request);

  std::vector<ScriptVariable> variables;
  std::map<const Element*, std::vector<Script>> actions;
  std::map<const Element*, Script> guards;
  std::vector<std::pair<std::string, Script>> view;
  /// Every string constant.
  std::set<std::string> strings;

  Sort sort_of(const Term& term) const;
  /// Whether the element's actions assign a variable that matters.
  bool changes_state(const Element& element) const;

 private:
  void read_actions(const Element& element, std::string_view kind, ErrorLog& errors);
  void read_guard(const DrawnEdge& edge);
  void read_view(const std::string& text);
  size_t variable_for(std::string name, const Script& script, bool is_global);
  void resolve(Term& term, const Script& script, bool is_global);
  void give_titles();
  void infer_sorts();
  void check(const Term& term, const Script& script, bool is_condition) const;
  void find_what_matters();
  void find_what_is_set();
  bool may_fail() const;
  void choose_ranges(const ir::LoadOptions& request);
  void cap_counters();
  void bound_counters(std::optional<int64_t> bound);
  template <class Visit>
  void for_each_assignment(const Visit& visit) const {
    for (const Element* element : elements_) {
      for (const Script& script : actions.at(element)) {
        for (size_t i = 0; i < script.terms.size(); ++i) visit(script, script.targets[i], script.terms[i]);
      }
    }
  }

  Drawing& drawing_;
  /// In the order of the files.
  std::vector<const Element*> elements_;
  std::map<std::pair<std::optional<size_t>, std::string>, size_t> indices_;
};

}  // namespace vervet::graphwalker
