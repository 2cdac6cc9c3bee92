// Answers the questions that the predicates of a `refines` ask (ir/refinement.hpp). It maps a batch of our states to
// their *images*, which are states of the other model, and runs that model's own steps on them. So whatever the other
// model is made of, it means here what it means when it is checked.
#pragma once

#include "codegen/compiled_model.hpp"
#include "ir/meaning.hpp"
#include "ir/refinement.hpp"
#include "system/trace.hpp"

namespace vervet::codegen {

class RefinementMapping {
 public:
  /// `values` works out the functions of the refinement's mapping.
  RefinementMapping(const CompiledModel& concrete, const ir::Refinement& refinement, std::unique_ptr<Projection> values,
                    std::shared_ptr<const CompiledModel> abstract);

  const std::shared_ptr<const CompiledModel>& abstract() const { return abstract_; }
  /// As TransitionSystem::test, but it leaves each truth in `out` that is not True.
  void answer(ir::RefinementQuestion::Kind question, Range instances, const PredicateBatch& cases, Truth* out) const;
  /// The run of the other model beside a counterexample to one of the refinement's properties, and why it is no run.
  std::vector<std::string> explain(PropertyKind kind, const Trace& trace) const;

 private:
  /// Unknown means that only a step which the other model's assumptions cut could match. Later ones are better.
  enum class Match : uint8_t { No, Unknown, Yes };

  struct Images {
    size_t words = 0;
    std::vector<Word> states;
    /// Whether each state has an image. One whose values lie outside the other model's types has none.
    std::vector<bool> exists;

    const Word* operator[](size_t index) const { return states.data() + (index * words); }
  };
  /// How one of our actions is the other model's action of the same name.
  struct Namesake {
    const ActionInfo* action = nullptr;
    /// For each of its arguments, the position of ours and, unless that takes a state, its rank for each of ours.
    std::vector<size_t> sources;
    std::vector<std::vector<uint32_t>> ranks;
    bool has_slots = false;
    std::optional<ir::ValueTranslation> result;
  };
  /// One step of the other model from the image `source`. It has no `target` if it is cut, or is an error.
  struct AbstractStep {
    uint32_t source = 0;
    StepId step{};
    const Word* target = nullptr;
    const Word* result = nullptr;
    bool is_cut = false;
  };
  using StepVisitor = std::function<void(const AbstractStep&)>;

  Images images_of(const Word* states, size_t count, const std::atomic<bool>* stop) const;
  bool is_same_state(const Word* a, const Word* b) const;
  const Namesake* namesake_of(StepId step) const;
  /// The other model's steps that one of ours may be.
  std::vector<Range> candidates_for(StepId step) const;
  bool has_same_arguments(const Word* state, StepId step, const Word* image, StepId abstract_step) const;
  bool is_part_of(const ir::RefinedConstraint& constraint, const Word* image, StepId step,
                  const std::atomic<bool>* stop) const;
  void for_each_step(const Images& images, std::span<const uint32_t> sources, std::span<const Range> steps,
                     const std::atomic<bool>* stop, const StepVisitor& visit) const;

  std::vector<Match> match_starts(const PredicateBatch& cases) const;
  /// Whether each transition is a step of the other model or, with a constraint, one of its steps.
  std::vector<Match> match_steps(const PredicateBatch& cases, const ir::RefinedConstraint* constraint) const;
  std::vector<Match> find_enabled(const PredicateBatch& cases, const ir::RefinedConstraint& constraint) const;
  std::vector<Match> find_taken(const PredicateBatch& cases, const ir::RefinedConstraint& constraint) const;

  // refinement_notes.cpp
  Value show_image(const Word* state) const;
  std::string why_no_image(const Word* state) const;
  std::string why_no_step(const Trace& trace) const;
  std::string why_unfair(const Trace& trace) const;

  const CompiledModel& concrete_;
  const ir::Refinement& refinement_;
  std::unique_ptr<Projection> values_;
  std::shared_ptr<const CompiledModel> abstract_;
  /// The other model's variables, without its history, and how each gets its value.
  std::vector<const ir::Variable*> variables_;
  std::vector<ir::ValueTranslation> translations_;
  /// For each of our actions.
  std::vector<std::optional<Namesake>> namesakes_;
  /// The steps of the other model's actions that we have no namesake for.
  std::vector<Range> hidden_steps_;
  std::vector<ir::RefinedConstraint> constraints_;
};

}  // namespace vervet::codegen
