#include "codegen/guard_solver.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "ir/analysis/footprint.hpp"
#include "ir/builder.hpp"
#include "ir/choices.hpp"
#include "ir/rewrite.hpp"
#include "support/random.hpp"

namespace vervet::codegen {
namespace {

class IntervalSolver final : public GuardSolver {
 public:
  IntervalSolver(const ir::Model& model, size_t number, const ActionInfo& info,
                 std::function<StepFunction(const ir::Function&)> compile)
      : owner_(ir::variant_of(model)),
        action_(model.actions[number]),
        number_(number),
        info_(info),
        compile_(std::move(compile)),
        watchers_(info.parameters.size()),
        key_bits_(model.state_bits),
        words_(words_for(model.state_bits)) {
    ir::Builder build(*owner_);
    for (size_t i = 0; i < info.parameters.size(); ++i) {
      index_of_[action_.effect->parameters[i]] = static_cast<uint32_t>(i);
      arguments_.push_back(ir::argument_of(build, action_, number_, i));
    }
    add_constraints(*action_.guard);
    const bool may_be_stopped = action_.effect->may_discard || !model.assumptions.empty();
    if (may_be_stopped) key_bits_ |= ir::effect_footprint_of(action_, model.state_bits).reads;
    allows_every_list_ = !may_be_stopped && std::ranges::all_of(watchers_, &std::vector<uint32_t>::empty);
    is_broken_.resize(constraints_.size());
    compile_ = nullptr;
  }

  Answer solve(const Word* state, std::span<const uint32_t> fixed, std::vector<uint32_t>& ranks) override {
    // Hard guards get much work at first. Where call after call gives up, each gets little.
    constexpr int64_t most_work = 4'000'000;
    constexpr int64_t passes_earned = 64;
    credit_ += passes_earned * std::ssize(terms_);
    work_left_ = std::min(credit_, std::max(most_work, passes_earned * std::ssize(terms_)));
    credit_ -= work_left_;
    begin(state, ranks);
    for (const uint32_t parameter : fixed) domains_[parameter] = {ranks[parameter], ranks[parameter] + 1};
    Blame blame(ranks.size());
    bool is_possible = true;
    for (uint32_t index = 0; index < constraints_.size() && is_possible; ++index) is_possible = recheck(index, blame);
    const Answer answer = is_possible ? search(blame) : Answer::Impossible;
    credit_ += std::max<int64_t>(work_left_, 0);
    if (answer == Answer::Found) ranks = ranks_;
    return answer;
  }

  std::optional<std::vector<Word>> key_of(const Word* state) override {
    begin(state, std::vector<uint32_t>(watchers_.size()));
    const auto is_false = [&](const Constraint& constraint) { return evaluate(constraint.term, true).high == 0; };
    if (std::ranges::any_of(constraints_, is_false)) return std::nullopt;
    std::vector<Word> key(words_);
    boost::to_block_range(key_bits_, key.begin());
    for (size_t i = 0; i < words_; ++i) key[i] &= state[i];
    for (const uint32_t term : state_terms_)
      key.insert(key.end(), {static_cast<Word>(terms_[term].now.low), static_cast<Word>(terms_[term].now.high)});
    return key;
  }

  bool allows_every_list() const override { return allows_every_list_; }

 private:
  using Op = ir::Op;
  using Interval = ir::Interval;
  /// A set of parameters whose domains, as they now are, leave no solution.
  using Blame = boost::dynamic_bitset<>;

  struct Term {
    /// This is Call for a compiled term, and Literal for one that needs no argument.
    Op op = Op::Literal;
    const ir::Type* type = nullptr;
    std::vector<uint32_t> operands;
    /// The parameters that a Read or a compiled term needs.
    std::vector<uint32_t> parameters;
    StepFunction code;
    /// The value of a Literal in the present state.
    Interval now;
  };
  struct Constraint {
    uint32_t term = 0;
    std::vector<uint32_t> parameters;
  };

  std::vector<uint32_t> parameters_in(const ir::Node& code) const {
    std::set<uint32_t> found;
    for_each_node(code, [&](const ir::Node& node) {
      if (node.op == Op::Read && index_of_.contains(node.variable)) found.insert(index_of_.at(node.variable));
    });
    return {found.begin(), found.end()};
  }

  /// The expression that a call returns, where that is all its function does.
  const ir::Node* inlined(const ir::Node* call) {
    const ir::Node& node = *call;
    constexpr size_t most_terms = 100'000;
    if (node.op != Op::Call || node.function->recursive || node.has_effects || terms_.size() > most_terms) return call;
    const ir::Node* body = node.function->body;
    while (body->op == Op::Block && body->args.size() == 1) body = body->args[0];
    if (body->op != Op::Return || body->args.empty()) return call;
    return inlined(ir::substitute(*owner_, (*body)[0], node.function->parameters, node.args));
  }

  void add_constraints(const ir::Node& written) {
    const ir::Node& condition = *inlined(&written);
    if (condition.op == Op::And) {
      for (const ir::Node* operand : condition.args) add_constraints(*operand);
      return;
    }
    const Constraint& added = constraints_.emplace_back(Constraint{add_term(condition), parameters_in(condition)});
    for (const uint32_t parameter : added.parameters)
      watchers_[parameter].push_back(static_cast<uint32_t>(constraints_.size() - 1));
  }

  static bool works_on_intervals(const ir::Node& node) {
    if (!std::ranges::all_of(node.args, [](const ir::Node* arg) { return arg->type && arg->type->is_scalar(); }))
      return false;
    if (node.op == Op::Convert) return node.type->is(ir::Type::Kind::Integer) && node[0].type->is(node.type->kind);
    return node.op == Op::Not || node.op == Op::Choose || node.op == Op::Read || is_junction(node.op) ||
           is_comparison(node.op) || is_arithmetic(node.op);
  }

  uint32_t add_term(const ir::Node& written) {
    const ir::Node& node = *inlined(&written);
    Term term{.op = node.op, .type = node.type, .parameters = parameters_in(node), .now = {node.number, node.number}};
    if (!term.parameters.empty() && works_on_intervals(node)) {
      for (const ir::Node* operand : node.args) term.operands.push_back(add_term(*operand));
    } else if (!node.is_literal()) {
      const std::span parameters(action_.effect->parameters.data(), arguments_.size());
      term.code =
          compile_(*ir::Builder(*owner_).returning("term", ir::substitute(*owner_, node, parameters, arguments_)));
      term.op = term.parameters.empty() ? Op::Literal : Op::Call;
      term.now = node.type->values;
      const boost::dynamic_bitset<> reads = ir::footprint_of(node, owner_->state_bits).reads;
      if (term.parameters.empty()) state_terms_.push_back(static_cast<uint32_t>(terms_.size()));
      if (!term.parameters.empty()) key_bits_ |= reads;
      if (reads.any()) reads_state_.insert(static_cast<uint32_t>(terms_.size()));
    }
    terms_.push_back(std::move(term));
    return static_cast<uint32_t>(terms_.size() - 1);
  }

  void begin(const Word* state, const std::vector<uint32_t>& ranks) {
    ranks_ = ranks;
    proposed_ = no_step;
    domains_.clear();
    for (const Parameter& parameter : info_.parameters) domains_.push_back({0, parameter.size});
    const bool was_known = std::exchange(is_state_known_, state != nullptr);
    if (was_known && is_state_known_ && std::ranges::equal(state_, std::span(state, words_))) return;
    state_.assign(words_, 0);
    if (is_state_known_) std::copy_n(state, words_, state_.begin());
    for (const uint32_t term : state_terms_) terms_[term].now = run(term);
  }

  /// Code that fails may stand for any value, so that the step is tried and its error is found.
  Interval run(uint32_t index) {
    const Term& term = terms_[index];
    if (!is_state_known_ && reads_state_.contains(index)) return term.type->values;
    constexpr int64_t work_of_a_call = 8;
    work_left_ -= work_of_a_call;
    if (proposed_ == no_step) proposed_ = proposed_step(info_, ranks_);
    const std::optional<Word> packed = term.code(state_.data(), proposed_);
    if (!packed) return term.type->values;
    const auto value = static_cast<int64_t>(*packed + static_cast<Word>(term.type->bias()));
    return {value, value};
  }

  static Interval truth(bool is_certain, bool is_possible) { return {is_certain ? 1 : 0, is_possible ? 1 : 0}; }
  static Interval negated(Interval value) { return {1 - value.high, 1 - value.low}; }

  static Interval combine(Op op, Interval a, Interval b) {
    if (op == Op::Implies) return {std::max(1 - a.high, b.low), std::max(1 - a.low, b.high)};
    if (op == Op::Equal) return truth(a == b && a.span() == 0, a.overlaps(b));
    if (op == Op::Less) return truth(a.high < b.low, a.low < b.high);
    if (op == Op::Greater) return combine(Op::Less, b, a);
    if (op == Op::NotEqual) return negated(combine(Op::Equal, a, b));
    if (op == Op::GreaterEqual) return negated(combine(Op::Less, a, b));
    if (op == Op::LessEqual) return negated(combine(Op::Less, b, a));
    if (a.span() > 0 || b.span() > 0) return ir::bound(op, a, b).value_or(Interval{});
    const std::optional<int64_t> exact = ir::calculate(op, a.low, b.low);
    return exact ? Interval{*exact, *exact} : Interval{};
  }

  /// Bounds on a term, for the present list or else `over_domains`.
  Interval evaluate(uint32_t index, bool over_domains) {
    const Term& term = terms_[index];
    --work_left_;
    if (term.op == Op::Literal) return term.now;
    if (term.op == Op::Read) {
      const uint32_t parameter = term.parameters[0];
      const Range own = over_domains ? domains_[parameter] : Range{ranks_[parameter], ranks_[parameter] + 1};
      return {term.type->values.low + own.begin, term.type->values.low + (own.end - 1)};
    }
    if (term.op == Op::Call) {
      const auto is_open = [&](uint32_t parameter) { return domains_[parameter].size() > 1; };
      return over_domains && std::ranges::any_of(term.parameters, is_open) ? term.type->values : run(index);
    }
    const auto operand = [&](size_t position) { return evaluate(term.operands[position], over_domains); };
    Interval value = operand(0);
    if (term.op == Op::Not) return negated(value);
    if (term.op == Op::Convert) return value;
    if (term.op == Op::Choose) return value.span() > 0 ? operand(1).hull(operand(2)) : operand(value.low == 1 ? 1 : 2);
    if (term.op != Op::And && term.op != Op::Or) return combine(term.op, value, operand(1));
    const bool is_and = term.op == Op::And;
    for (size_t i = 1; i < term.operands.size() && (is_and ? value.high == 1 : value.low == 0); ++i) {
      const Interval next = operand(i);
      value = is_and ? Interval{std::min(value.low, next.low), std::min(value.high, next.high)}
                     : Interval{std::max(value.low, next.low), std::max(value.high, next.high)};
    }
    return value;
  }

  bool is_narrowed(uint32_t parameter) const { return domains_[parameter].size() < info_.parameters[parameter].size; }

  /// Notes whether the list breaks the constraint. Returns false, with the blame, if all lists in the domains do.
  bool recheck(uint32_t index, Blame& blame) {
    const Constraint& constraint = constraints_[index];
    is_broken_[index] = evaluate(constraint.term, false).high == 0;
    if (!is_broken_[index] || evaluate(constraint.term, true).high != 0) return true;
    blame.reset();
    for (const uint32_t parameter : constraint.parameters) blame[parameter] = is_narrowed(parameter);
    return false;
  }

  /// Moves the parameter's rank into its new domain.
  bool narrow(uint32_t parameter, Range domain, Blame& blame) {
    domains_[parameter] = domain;
    if (!domain.contains(ranks_[parameter])) {
      ranks_[parameter] = domain.begin + static_cast<uint32_t>(random_.below(domain.size()));
      proposed_ = no_step;
    }
    bool is_possible = true;
    for (const uint32_t index : watchers_[parameter]) is_possible &= recheck(index, blame);
    return is_possible;
  }

  /// A parameter of the broken constraint with the fewest that are still open. One of them is nearest to being decided.
  std::optional<uint32_t> next_parameter() {
    std::vector<uint32_t> best;
    std::vector<uint32_t> open;
    for (size_t index = is_broken_.find_first(); index < is_broken_.size(); index = is_broken_.find_next(index)) {
      open.clear();
      std::ranges::copy_if(constraints_[index].parameters, std::back_inserter(open),
                           [&](uint32_t parameter) { return domains_[parameter].size() > 1; });
      work_left_ -= std::ssize(constraints_[index].parameters) / 4;
      if (best.empty() || open.size() < best.size()) best.swap(open);
      if (best.size() == 1) break;
    }
    return best.empty() ? std::nullopt : std::optional(best[random_.below(best.size())]);
  }

  Answer search(Blame& blame) {
    const std::optional<uint32_t> parameter = next_parameter();
    if (!parameter) return Answer::Found;
    if (work_left_ <= 0) return Answer::Unknown;
    const Range whole = domains_[*parameter];
    const uint32_t middle = whole.begin + (whole.size() / 2);
    std::array halves{Range{whole.begin, middle}, Range{middle, whole.end}};
    // The present rank breaks a constraint, so the other half comes first.
    if (ranks_[*parameter] < middle) std::swap(halves[0], halves[1]);
    Blame both(blame.size());
    for (const Range half : halves) {
      const Answer answer = narrow(*parameter, half, blame) ? search(blame) : Answer::Impossible;
      if (answer != Answer::Impossible) return answer;
      if (!blame[*parameter]) both.reset();
      both |= blame;
      if (!blame[*parameter]) break;
    }
    domains_[*parameter] = whole;
    if (!is_narrowed(*parameter)) both.reset(*parameter);
    blame.swap(both);
    return Answer::Impossible;
  }

  std::shared_ptr<ir::Model> owner_;
  const ir::Action& action_;
  size_t number_;
  const ActionInfo& info_;
  std::function<StepFunction(const ir::Function&)> compile_;
  std::map<const ir::Variable*, uint32_t> index_of_;
  ir::Nodes arguments_;

  std::vector<Term> terms_;
  /// The compiled terms that need no argument, and all those that read the state.
  std::vector<uint32_t> state_terms_;
  std::set<uint32_t> reads_state_;
  std::vector<Constraint> constraints_;
  /// For each parameter, the constraints that read it.
  std::vector<std::vector<uint32_t>> watchers_;
  /// The bits of the state that matter other than through `state_terms_`.
  boost::dynamic_bitset<> key_bits_;
  size_t words_;
  bool allows_every_list_ = false;
  Random random_{0, "guard solver"};
  int64_t credit_ = 100'000'000;

  // The present search. Each rank lies in its domain.
  std::vector<Word> state_;
  bool is_state_known_ = false;
  std::vector<uint32_t> ranks_;
  std::vector<Range> domains_;
  boost::dynamic_bitset<> is_broken_;
  StepId proposed_ = no_step;
  int64_t work_left_ = 0;
};

}  // namespace

std::unique_ptr<GuardSolver> make_guard_solver(const ir::Model& model, size_t number, const ActionInfo& info,
                                               const std::function<StepFunction(const ir::Function&)>& compile) {
  return std::make_unique<IntervalSolver>(model, number, info, compile);
}

}  // namespace vervet::codegen
