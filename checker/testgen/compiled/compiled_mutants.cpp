#include "testgen/compiled/compiled_mutants.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/builder.hpp"
#include "ir/rewrite.hpp"
#include "testgen/compiled/guard_conditions.hpp"
#include "verify/diff/compare.hpp"

namespace vervet::testgen {
namespace {

using SharedModel = std::shared_ptr<const codegen::CompiledModel>;

/// Compiles the functions when it is first called, since most mutants are told apart by a step.
class FunctionComparison {
 public:
  FunctionComparison(const codegen::CompiledModel& original, SharedModel mutant, const std::atomic<bool>& stop)
      : original_(&original), mutant_(std::move(mutant)), stop_(&stop) {}

  bool operator()(const Word* state) {
    const auto& functions = original_->model().observables;
    const bool is_first_call = pairs_.empty();
    for (size_t i = 0; i < functions.size() && is_first_call; ++i) {
      const ir::Function* changed = mutant_->model().observables[i];
      if (changed != functions[i])
        pairs_.emplace_back(original_->projection({functions[i]}), mutant_->projection({changed}));
    }
    return std::ranges::any_of(pairs_, [&](const auto& pair) {
      const std::optional<std::vector<Word>> right = value_of(*pair.first, state);
      return right && right != value_of(*pair.second, state);
    });
  }

 private:
  std::optional<std::vector<Word>> value_of(const Projection& function, const Word* state) const {
    std::vector<Word> image(function.words());
    const bool has_failed = function.project(state, image.data(), stop_).has_value();
    throw_if_set(stop_);
    return has_failed ? std::nullopt : std::optional(std::move(image));
  }

  const codegen::CompiledModel* original_;
  SharedModel mutant_;
  const std::atomic<bool>* stop_;
  std::vector<std::pair<std::shared_ptr<Projection>, std::shared_ptr<Projection>>> pairs_;
};

/// Makes each `while` loop fail once it has gone round more often than that.
void limit_loops(ir::Model& model, uint32_t most_rounds) {
  using ir::Op;
  ir::Builder build(model);
  const auto rule = [&](const ir::Node& node, ir::Rewriter& rewriter) {
    const ir::Node* rewritten = rewriter.rewrite_parts(node);
    if (node.op != Op::While) return rewritten;
    const ir::Variable* rounds = build.variable("rounds", build.types().integer(), {}, ir::Variable::Storage::Mutable);
    const ir::Node* so_far = build.read(rounds, node.span);
    const ir::Node* may_go_on = build.test(Op::Less, node.span, {so_far, build.integer(most_rounds)});
    ir::Node loop = *rewritten;
    loop.args[1] =
        build.statement(Op::Block, {},
                        {build.with_text(Op::Assert, node.span, "the loop does not end", {may_go_on}),
                         build.assign(rounds, build.arithmetic(Op::Add, {}, so_far, build.integer(1))), loop.args[1]});
    return build.statement(Op::Block, node.span,
                           {build.binding(Op::Let, rounds, {}, {build.integer(0)}), build.add(std::move(loop))});
  };
  ir::Rewriter(model, rule).rewrite_model();
}

/// The limit on rounds does not count as a change of the variant's code.
Mutant mutant_for(const codegen::CompiledModel& original, const std::shared_ptr<ir::Model>& variant,
                  std::optional<uint32_t> most_rounds, const Budget& budget) {
  const ir::Model& right = original.model();
  const ir::Model& wrong = *variant;
  Mutant mutant;
  const auto action_in = [](const ir::Model& model, size_t index) -> const ir::Action& {
    return index < model.starts.size() ? model.starts[index] : model.actions[index - model.starts.size()];
  };
  for (size_t index = 0; index < original.signature().actions.size(); ++index) {
    const ir::Action& a = action_in(right, index);
    const ir::Action& b = action_in(wrong, index);
    if (a.guard != b.guard || a.effect != b.effect || a.hooks != b.hooks) mutant.actions.push_back(index);
  }
  const bool changes_a_function = right.observables != wrong.observables;
  if (most_rounds) limit_loops(*variant, *most_rounds);
  const SharedModel system = codegen::compile_variant(variant, original);
  mutant.system = system;
  if (changes_a_function) mutant.changes_a_function = FunctionComparison(original, system, budget.stop_flag());
  return mutant;
}

/// For a mutant that no step of the whole model kills.
std::string why_alive(const codegen::CompiledModel& original, const Mutation& mutation, const Budget& budget) {
  Limits limits = budget.limits();
  limits.on_progress = nullptr;
  const SharedModel mutant = codegen::compile_variant(make_mutant(original.model(), mutation), original);
  const Comparison comparison = compare(original, *mutant, {.limits = std::move(limits), .traces = false});
  budget.throw_if_stopped();
  if (comparison.differs) return "it only allows more than the model does, in a way that no walk can ask for";
  return comparison.unfinished ? "no step tells it from the model" : "it is equivalent to the model";
}

}  // namespace

Mutants mutants_of(const codegen::CompiledModel& original, const std::vector<Mutation>& mutations, Budget& budget) {
  Mutants mutants;
  mutants.make = [&](size_t index, std::optional<uint32_t> most_rounds) {
    return mutant_for(original, make_mutant(original.model(), mutations[index]), most_rounds, budget);
  };
  mutants.with_short_loops = [&](uint32_t most_rounds) {
    const std::shared_ptr<ir::Model> variant = ir::variant_of(original.model());
    limit_loops(*variant, most_rounds);
    return mutant_for(original, variant, std::nullopt, budget);
  };
  for (const Mutation& mutation : mutations) {
    const std::string name = fmt::format("{} at {}", mutation.change, place_in_words(mutation.span));
    const auto why = [&, reason = std::make_shared<std::string>()](const std::vector<bool>&) {
      if (reason->empty()) *reason = why_alive(original, mutation, budget);
      return *reason;
    };
    mutants.goals.push_back({.name = name, .plain_name = name, .why_impossible = why});
  }
  return mutants;
}

}  // namespace vervet::testgen
