#include "ir/analysis/accesses.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "ir/analysis/updates.hpp"

namespace vervet::ir {
namespace {

using Kind = Type::Kind;
using Mode = Access::Mode;
using Storage = Variable::Storage;

bool selects_a_part(const Node& node) {
  return node.op == Op::Index || node.op == Op::Field || (node.op == Op::Convert && root_of(node) != nullptr);
}

AccessPath extended(AccessPath path, Selector selector) {
  path.selectors.push_back(selector);
  return path;
}

/// Walks code in the order in which it runs, entering each call with its arguments bound.
class AccessCollector {
 public:
  AccessCollector(const ReachableCode& code, KnownBounds known) : code_(code), known_(std::move(known)) {}

  void set_loop_variable(const Variable* variable, bool differs_in_each_round) {
    const auto kind = differs_in_each_round ? Selector::Kind::LoopVariable : Selector::Kind::Unknown;
    bindings_[variable] = {.facts = {{.value = {kind}}}};
  }

  std::optional<std::vector<Access>> run(const Node& body) && {
    visit(body);
    return has_given_up_ ? std::nullopt : std::optional(std::move(accesses_));
  }

 private:
  /// Says that a place holds the loop's variable, or an invariant one.
  struct Fact {
    AccessPath path;
    Selector value;
  };

  /// What is known of a variable that the code itself declares.
  struct Binding {
    /// The facts about a variable that is never assigned. Their paths have no root.
    std::vector<Fact> facts;
    bool is_invariant = false;
    /// The place for which a reference stands.
    AccessPath referent;
  };

  void visit(const Node& node) {
    constexpr size_t most_nodes = 200'000;
    constexpr size_t most_accesses = 5'000;
    constexpr size_t most_depth = 1'500;
    has_given_up_ |= ++visited_ > most_nodes || accesses_.size() > most_accesses || depth_ > most_depth;
    if (has_given_up_) return;
    ++depth_;
    dispatch(node);
    --depth_;
  }

  void dispatch(const Node& node) {
    const Op op = node.op;
    if (op == Op::Read || selects_a_part(node)) return record(locate(node), Mode::Read, node);
    if (const std::optional<Update> found = as_update(node)) return update(*found);
    if (op == Op::Contains || op == Op::Occupied) return record(locate_element(node[0], node[1]), Mode::Read, node);
    if (op == Op::Length && node[0].type->is(Kind::List)) return read_header(locate(node[0]), node);
    if (op == Op::Let) return let(node);
    if (op == Op::LetIn) {
      let(node);
      return visit(node[1]);
    }
    if (op == Op::Assign) return assign(node);
    if (is_write(op)) return rearrange(node);
    if (op == Op::Call) return call(node);
    if (op == Op::If) return branch(node);
    if (is_junction(op)) return short_circuit(node);
    visit_arguments(node);
  }

  void visit_arguments(const Node& node) {
    const size_t assigned = assigned_.size();
    if (is_loop(node.op) || node.op == Op::Tabulate) {
      bindings_[node.variable] = {};
      known_.erase(node.variable);
      // An inner round may come after assignments that stand below it.
      for (Fact& fact : assigned_) fact.value = {};
    }
    const bool was_on_a_copy = is_on_a_copy_;
    is_on_a_copy_ |= node.op == Op::Trial || node.op == Op::Isolated || node.op == Op::Completes;
    for (const Node* argument : node.args) visit(*argument);
    is_on_a_copy_ = was_on_a_copy;
    if (node.op != Op::Block) assigned_.resize(assigned);
  }

  /// Also visits the indices, unless the place is that of an alias which was bound before the loop.
  AccessPath locate(const Node& node, bool is_before_loop = false) {
    if (node.op == Op::Read) {
      if (const auto bound = bindings_.find(node.variable); bound != bindings_.end()) return bound->second.referent;
      const Node* alias = node.variable->storage == Storage::Reference ? code_.definition_of(node.variable) : nullptr;
      return alias != nullptr && root_of(*alias) != nullptr ? locate(*alias, true) : AccessPath{node.variable};
    }
    if (!selects_a_part(node)) {
      visit(node);
      return {};
    }
    AccessPath path = locate(node[0], is_before_loop);
    if (node.op == Op::Field) return extended(std::move(path), Selector::constant(node.number));
    if (node.op == Op::Index) {
      if (!is_before_loop) visit(node[1]);
      if (!is_before_loop && node[0].type->is(Kind::List)) read_header(path, node);
      path.selectors.push_back(selector_for(node[1], is_before_loop));
      if (!node[0].type->is(Kind::Multiset)) return path;
    }
    // A multiset's slot is laid out like an optional.
    if (!is_before_loop && (node.op == Op::Convert || node.number != 0)) read_header(path, node);
    return extended(std::move(path), Selector::constant(0));
  }

  AccessPath locate_element(const Node& collection, const Node& element) {
    AccessPath path = locate(collection);
    visit(element);
    return extended(std::move(path), selector_for(element));
  }

  void read_header(AccessPath path, const Node& node) {
    record(extended(std::move(path), {Selector::Kind::Header}), Mode::Read, node);
  }

  Selector selector_for(const Node& index, bool is_before_loop = false) const {
    Selector selector = variable_in(index);
    if (is_before_loop && (selector.name == nullptr || unconverted(index).variable != selector.name)) selector = {};
    if (index.type->is_scalar()) selector.values = bounds_of(index, known_);
    if (selector.kind == Selector::Kind::Unknown && selector.values.span() == 0)
      selector.kind = Selector::Kind::Constant;
    return selector;
  }

  /// The loop's variable, or an invariant one, if the value is sure to be that.
  Selector variable_in(const Node& value) const {
    const std::optional<AccessPath> path = field_read_by(unconverted(value));
    if (!path) return {};
    if (path->selectors.empty() && path->root->storage == Storage::Fixed && !bindings_.contains(path->root))
      return {.kind = Selector::Kind::Invariant, .name = path->root};
    const std::vector<Fact> facts = facts_within(*path);
    const auto whole = std::ranges::find_if(facts, [](const Fact& fact) { return fact.path.selectors.empty(); });
    return whole != facts.end() ? whole->value : Selector{};
  }

  /// The path of a variable or of one of its fields. Aliases are not followed.
  static std::optional<AccessPath> field_read_by(const Node& node) {
    if (node.op == Op::Read) return AccessPath{node.variable};
    std::optional<AccessPath> path = node.op == Op::Field ? field_read_by(node[0]) : std::nullopt;
    if (path) path->selectors.push_back(Selector::constant(node.number));
    return path;
  }

  /// The facts about the parts of a place, with paths that start there.
  std::vector<Fact> facts_within(AccessPath path) const {
    const auto bound = bindings_.find(path.root);
    if (bound != bindings_.end()) path.root = nullptr;
    std::vector<Fact> facts;
    for (const Fact& fact : bound != bindings_.end() ? bound->second.facts : assigned_) {
      if (fact.value.kind == Selector::Kind::Unknown || !path.contains(fact.path)) continue;
      const std::vector<Selector>& all = fact.path.selectors;
      facts.push_back({{nullptr, {all.begin() + std::ssize(path.selectors), all.end()}}, fact.value});
    }
    return facts;
  }

  /// Whether a value is the same in every round, given that no round assigns what it is recorded to read.
  bool is_invariant(const Node& value) const {
    bool invariant = !value.has_effects;
    for_each_node(value, [&](const Node& part) { invariant &= part.op != Op::Read || is_invariant(part.variable); });
    return invariant;
  }

  bool is_invariant(const Variable* variable) const {
    if (variable->storage == Storage::Reference) return false;
    if (const auto bound = bindings_.find(variable); bound != bindings_.end()) return bound->second.is_invariant;
    return std::ranges::none_of(assigned_, [&](const Fact& fact) { return fact.path.root == variable; });
  }

  /// Visits the value that a variable is given. If the variable keeps it, its bounds are added to `known`.
  Binding bind(const Variable& variable, const Node& value, KnownBounds& known) {
    if (variable.storage == Storage::Reference) return {.referent = locate(value)};
    visit(value);
    if (variable.storage != Storage::Fixed) return {};
    known[&variable] = bounds_of(value, known_);
    const std::optional<AccessPath> source = field_read_by(value);
    Binding binding{source ? facts_within(*source) : std::vector<Fact>{}, is_invariant(value)};
    if (const Selector held = variable_in(value); held.kind != Selector::Kind::Unknown)
      binding.facts.push_back({{}, held});
    return binding;
  }

  /// Whether no function that the code calls can reach the variable by another name.
  bool is_local(const Variable* root) const {
    return root != nullptr && std::ranges::count(code_.referents_of(root), Storage::State, &Variable::storage) == 0;
  }

  void record(AccessPath path, Mode mode, const Node& node) {
    if (path.root == nullptr || path.root->storage == Storage::Fixed) return;
    if (is_on_a_copy_ && path.root->storage == Storage::State) mode = Mode::Read;
    Access access{std::move(path), mode, &node, calls_entered_ == 0, distinct_from_};
    for (Fact& earlier : assigned_) {
      if (mode != Mode::Read && may_overlap(code_, earlier.path, access.path)) earlier.value = {};
      // What the round has itself put into a local comes from no other round.
      if (earlier.path.contains(access.path)) {
        if (mode == Mode::Read) return;
        access.mode = Mode::Write;
      } else if (mode == Mode::Read && !earlier.path.has(Selector::Kind::LoopVariable)) {
        access.assigned_before.push_back(earlier.path);
      }
    }
    accesses_.push_back(std::move(access));
  }

  void let(const Node& node) { bindings_[node.variable] = bind(*node.variable, node[0], known_); }

  void assign(const Node& node) {
    AccessPath path = locate(node[0]);
    visit(node[1]);
    const Selector value = variable_in(node[1]);
    record(path, is_invariant(node[1]) ? Mode::Reset : Mode::Write, node);
    if (is_local(path.root) && !path.has(Selector::Kind::Unknown)) assigned_.push_back({std::move(path), value});
  }

  void update(const Update& update) {
    const Node& target = update.assignment[0];
    if (!update.is_one_element) visit(update.operand);
    record(update.is_one_element ? locate_element(target, update.operand) : locate(target), update.mode,
           update.assignment);
  }

  /// For a write that adds, removes or moves the elements of a collection.
  void rearrange(const Node& node) {
    const bool is_multiset = node[0].type->is(Kind::Multiset);
    if (is_multiset && node.op == Op::Remove) return record(locate_element(node[0], node[1]), Mode::Write, node);
    const AccessPath path = locate(node[0]);
    if (node.args.size() > 1) visit(node[1]);
    if (is_multiset && node.op == Op::Push) return record(path, Mode::Insert, node);
    record(path, Mode::Read, node);
    record(path, Mode::Write, node);
  }

  void call(const Node& node) {
    const Function& callee = *node.function;
    std::vector<Binding> arguments;
    KnownBounds known;
    for (size_t i = 0; i < node.args.size(); ++i) arguments.push_back(bind(*callee.parameters[i], node[i], known));
    if (callee.recursive) {
      has_given_up_ |= callee.has_effects();
      for (const Variable* variable : callee.reads) record({variable}, Mode::Read, node);
      for (const Binding& argument : arguments) record(argument.referent, Mode::Read, node);
      return;
    }
    for (size_t i = 0; i < arguments.size(); ++i) bindings_[callee.parameters[i]] = std::move(arguments[i]);
    const size_t assigned = assigned_.size();
    known_.swap(known);
    ++calls_entered_;
    visit(*callee.body);
    --calls_entered_;
    known_.swap(known);
    assigned_.resize(assigned);
  }

  void branch(const Node& node) {
    visit(node[0]);
    for (const bool truth : {true, false}) {
      const size_t assigned = assigned_.size();
      const size_t distinct = distinct_from_.size();
      assume(node[0], truth);
      visit(node[truth ? 1 : 2]);
      assigned_.resize(assigned);
      distinct_from_.resize(distinct);
    }
  }

  void short_circuit(const Node& node) {
    const size_t distinct = distinct_from_.size();
    for (const Node* operand : node.args) {
      visit(*operand);
      assume(*operand, node.op != Op::Or);
    }
    distinct_from_.resize(distinct);
  }

  /// Learns from a condition such as `q != p` that the loop's variable differs from another.
  void assume(const Node& condition, bool truth) {
    if (condition.op == Op::Not) assume(condition[0], !truth);
    if (condition.op == (truth ? Op::And : Op::Or)) {
      for (const Node* operand : condition.args) assume(*operand, truth);
    }
    if (condition.op != (truth ? Op::NotEqual : Op::Equal)) return;
    for (const size_t side : {0U, 1U}) {
      const Selector other = variable_in(condition[1 - side]);
      if (variable_in(condition[side]).kind == Selector::Kind::LoopVariable && other.kind == Selector::Kind::Invariant)
        distinct_from_.push_back(other.name);
    }
  }

  const ReachableCode& code_;
  KnownBounds known_;
  std::map<const Variable*, Binding> bindings_;
  /// The parts of outer locals that the round is sure to have assigned by now.
  std::vector<Fact> assigned_;
  std::vector<const Variable*> distinct_from_;
  std::vector<Access> accesses_;
  size_t calls_entered_ = 0;
  size_t visited_ = 0;
  size_t depth_ = 0;
  bool is_on_a_copy_ = false;
  bool has_given_up_ = false;
};

/// Whether `a` selects with the loop's variable at this step, and `b` with a value that is sure to be another.
bool are_apart(const Access& a, const Access& b, size_t step) {
  const Selector& other = b.path.selectors[step];
  if (a.path.selectors[step].kind != Selector::Kind::LoopVariable) return false;
  return other.kind == Selector::Kind::LoopVariable || std::ranges::count(a.distinct_from, other.name) > 0;
}

}  // namespace

std::optional<std::vector<Access>> find_accesses(const Node& body, KnownBounds parameters) {
  const ReachableCode no_outer_aliases;
  return AccessCollector(no_outer_aliases, std::move(parameters)).run(body);
}

std::optional<std::vector<Access>> find_accesses(const ReachableCode& code, const Node& loop, const Node& round) {
  AccessCollector collector(code, {});
  collector.set_loop_variable(loop.variable,
                              loop.op != Op::ForEach || (loop[0].type->is_unordered() && !loop[0].type->is_bag()));
  return std::move(collector).run(round);
}

bool may_conflict(const ReachableCode& code, const Access& a, const Access& b) {
  const auto is_overwritten_for = [](const Access& write, const Access& read) {
    return std::ranges::any_of(read.assigned_before, [&](const AccessPath& part) { return part.contains(write.path); });
  };
  if (!may_overlap(code, a.path, b.path) || is_overwritten_for(a, b) || is_overwritten_for(b, a)) return false;
  if (a.path.root->type != b.path.root->type) return true;
  for (size_t step = 0; step < std::min(a.path.selectors.size(), b.path.selectors.size()); ++step) {
    if (are_apart(a, b, step) || are_apart(b, a, step)) return false;
  }
  return true;
}

}  // namespace vervet::ir
