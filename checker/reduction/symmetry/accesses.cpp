#include "reduction/symmetry/accesses.hpp"

#include <algorithm>
#include <utility>

#include "reduction/symmetry/updates.hpp"

namespace vervet::symmetry {
namespace {

using Kind = ir::Type::Kind;
using Mode = Access::Mode;
using Storage = Variable::Storage;

bool is_part(const Node& node) {
  return node.op == Op::Index || node.op == Op::Field || (node.op == Op::Convert && root_of(node) != nullptr);
}

class Collector {
 public:
  Collector(const Program& program, const Variable* own, bool is_distinct) : program_(program) {
    bindings_[own] = {.facts = {{{}, {is_distinct ? Key::Kind::Own : Key::Kind::Unknown}}}};
  }

  std::optional<std::vector<Access>> run(const Node& body) && {
    visit(body);
    return is_lost_ ? std::nullopt : std::optional(std::move(accesses_));
  }

 private:
  struct Fact {
    Place place;
    Key value;
  };

  /// A variable that is declared within the round.
  struct Binding {
    /// Of one that is never assigned. Their places have no root.
    std::vector<Fact> facts;
    bool is_steady = false;
    /// Of a reference.
    Place place;
  };

  void visit(const Node& node) {
    constexpr size_t most_nodes = 200'000;
    constexpr size_t most_accesses = 5'000;
    is_lost_ |= ++visited_ > most_nodes || accesses_.size() > most_accesses;
    if (is_lost_) return;
    if (node.op == Op::Read || is_part(node)) return record(locate(node), Mode::Read, node);
    if (const std::optional<Update> found = as_update(program_, node)) return update(*found);
    switch (node.op) {
      case Op::Contains:
      case Op::Occupied: return record(locate_element(node[0], node[1]), Mode::Read, node);
      case Op::Let: bindings_[node.variable] = binding_for(*node.variable, node[0]); return;
      case Op::Assign: return assign(node);
      case Op::Push:
      case Op::Remove:
      case Op::Sort: return rearrange(node);
      case Op::Call: return call(node);
      case Op::If: return branch(node);
      case Op::And:
      case Op::Or:
      case Op::Implies: return short_circuit(node);
      default: break;
    }
    const size_t filled = filled_.size();
    if (is_loop(node.op) || node.op == Op::Tabulate) {
      bindings_[node.variable] = {};
      // An inner round may come after assignments that stand below it.
      for (Fact& fact : filled_) fact.value = {};
    }
    for (const Node* argument : node.args) visit(*argument);
    if (node.op != Op::Block) filled_.resize(filled);
  }

  /// Also visits the indices, unless they were worked out before the loop.
  Place locate(const Node& node, bool is_before = false) {
    if (node.op == Op::Read) {
      if (const auto bound = bindings_.find(node.variable); bound != bindings_.end()) return bound->second.place;
      const Node* alias =
          node.variable->storage == Storage::Reference ? program_.definition_of(node.variable) : nullptr;
      return alias != nullptr && root_of(*alias) != nullptr ? locate(*alias, true) : Place{node.variable};
    }
    if (!is_part(node)) {
      visit(node);
      return {};
    }
    Place place = locate(node[0], is_before);
    if (node.op == Op::Index && !is_before) visit(node[1]);
    // Whether a list has an element, or an optional a value, is read from the whole of it.
    if (!is_before && (node.op == Op::Convert || node[0].type->is(Kind::List))) {
      Place header = place;
      header.path.push_back({Key::Kind::Number, -1});
      record(std::move(header), Mode::Read, node);
    }
    place.path.push_back(node.op == Op::Index ? key_of(node[1], is_before)
                                              : Key{Key::Kind::Number, node.op == Op::Field ? node.number : 0});
    return place;
  }

  Place locate_element(const Node& collection, const Node& element) {
    Place place = locate(collection);
    visit(element);
    place.path.push_back(key_of(element));
    return place;
  }

  Key key_of(const Node& value, bool is_before = false) const {
    if (value.is_literal() && value.type->is_scalar()) return {Key::Kind::Number, value.number};
    const Key key = held_key(value);
    return is_before && (key.kind != Key::Kind::Named || variable_read_by(value) != key.name) ? Key{} : key;
  }

  /// The loop's own variable, or another that does not change, if the value is sure to be that.
  Key held_key(const Node& value) const {
    const std::optional<Place> place = fields_read_by(unconverted(value));
    if (!place) return {};
    if (place->path.empty() && place->root->storage == Storage::Fixed && !bindings_.contains(place->root))
      return {.kind = Key::Kind::Named, .name = place->root};
    const std::vector<Fact> facts = facts_within(*place);
    const auto whole = std::ranges::find_if(facts, [](const Fact& fact) { return fact.place.path.empty(); });
    return whole != facts.end() ? whole->value : Key{};
  }

  /// A variable or a field of one, by the name that it has here.
  static std::optional<Place> fields_read_by(const Node& node) {
    if (node.op == Op::Read) return Place{node.variable};
    std::optional<Place> place = node.op == Op::Field ? fields_read_by(node[0]) : std::nullopt;
    if (place) place->path.push_back({Key::Kind::Number, node.number});
    return place;
  }

  /// What is known of the parts of a place, by their paths from it.
  std::vector<Fact> facts_within(Place place) const {
    const auto bound = bindings_.find(place.root);
    if (bound != bindings_.end()) place.root = nullptr;
    std::vector<Fact> facts;
    for (const Fact& fact : bound != bindings_.end() ? bound->second.facts : filled_) {
      if (fact.value.kind == Key::Kind::Unknown || !place.holds(fact.place)) continue;
      facts.push_back(
          {{nullptr, {fact.place.path.begin() + std::ssize(place.path), fact.place.path.end()}}, fact.value});
    }
    return facts;
  }

  /// Whether it is the same in every round, given that the loop assigns nothing which it is recorded to read.
  bool is_steady(const Node& value) const {
    bool steady = !value.has_effects;
    for_each_node(value, [&](const Node& part) {
      if (part.op != Op::Read) return;
      const auto bound = bindings_.find(part.variable);
      steady &=
          part.variable->storage != Storage::Reference &&
          (bound != bindings_.end() ? bound->second.is_steady : std::ranges::none_of(filled_, [&](const Fact& fact) {
            return fact.place.root == part.variable;
          }));
    });
    return steady;
  }

  Binding binding_for(const Variable& variable, const Node& value) {
    if (variable.storage == Storage::Reference) return {.place = locate(value)};
    visit(value);
    if (variable.storage != Storage::Fixed) return {};
    const std::optional<Place> source = fields_read_by(value);
    Binding binding{source ? facts_within(*source) : std::vector<Fact>{}, is_steady(value)};
    if (const Key key = held_key(value); key.kind != Key::Kind::Unknown) binding.facts.push_back({{}, key});
    return binding;
  }

  /// Whether no function that the loop calls can reach it by another name.
  bool is_local(const Variable* root) const {
    return root != nullptr && std::ranges::count(program_.referents_of(root), Storage::State, &Variable::storage) == 0;
  }

  void record(Place place, Mode mode, const Node& node) {
    if (place.root == nullptr || place.root->storage == Storage::Fixed) return;
    Access access{std::move(place), mode, &node, callers_.empty(), others_};
    for (Fact& filled : filled_) {
      if (mode != Mode::Read && may_overlap(program_, filled.place, access.place)) filled.value = {};
      // What the round has itself put into a local comes from no other round.
      if (filled.place.holds(access.place)) {
        if (mode == Mode::Read) return;
        access.mode = Mode::Write;
      } else if (mode == Mode::Read && std::ranges::count(filled.place.path, Key::Kind::Own, &Key::kind) == 0) {
        access.renewed.push_back(filled.place);
      }
    }
    accesses_.push_back(std::move(access));
  }

  void assign(const Node& node) {
    Place place = locate(node[0]);
    visit(node[1]);
    const Key value = held_key(node[1]);
    record(place, is_steady(node[1]) ? Mode::Reset : Mode::Write, node);
    if (is_local(place.root) && std::ranges::count(place.path, Key::Kind::Unknown, &Key::kind) == 0)
      filled_.push_back({std::move(place), value});
  }

  void update(const Update& update) {
    const Node& target = update.assignment[0];
    if (!update.is_one_element) visit(update.operand);
    record(update.is_one_element ? locate_element(target, update.operand) : locate(target), update.mode,
           update.assignment);
  }

  void rearrange(const Node& node) {
    const bool is_multiset = node[0].type->is(Kind::Multiset);
    if (is_multiset && node.op == Op::Remove) return record(locate_element(node[0], node[1]), Mode::Write, node);
    const Place place = locate(node[0]);
    if (node.args.size() > 1) visit(node[1]);
    if (is_multiset && node.op == Op::Push) return record(place, Mode::Insert, node);
    record(place, Mode::Read, node);
    record(place, Mode::Write, node);
  }

  void call(const Node& node) {
    const ir::Function& callee = *node.function;
    std::vector<Binding> arguments;
    for (size_t i = 0; i < node.args.size(); ++i) arguments.push_back(binding_for(*callee.parameters[i], node[i]));
    if (callee.recursive || std::ranges::count(callers_, &callee) > 0) {
      is_lost_ |= callee.has_effects();
      for (const Variable* variable : callee.reads) record({variable}, Mode::Read, node);
      for (const Binding& argument : arguments) record(argument.place, Mode::Read, node);
      return;
    }
    for (size_t i = 0; i < arguments.size(); ++i) bindings_[callee.parameters[i]] = std::move(arguments[i]);
    const size_t filled = filled_.size();
    callers_.push_back(&callee);
    visit(*callee.body);
    callers_.pop_back();
    filled_.resize(filled);
  }

  void branch(const Node& node) {
    visit(node[0]);
    for (const bool truth : {true, false}) {
      const size_t filled = filled_.size();
      const size_t known = others_.size();
      assume(node[0], truth);
      visit(node[truth ? 1 : 2]);
      filled_.resize(filled);
      others_.resize(known);
    }
  }

  void short_circuit(const Node& node) {
    const size_t known = others_.size();
    for (const Node* operand : node.args) {
      visit(*operand);
      assume(*operand, node.op != Op::Or);
    }
    others_.resize(known);
  }

  void assume(const Node& condition, bool truth) {
    if (condition.op == Op::Not) assume(condition[0], !truth);
    for (size_t i = 0; condition.op == (truth ? Op::And : Op::Or) && i < condition.args.size(); ++i)
      assume(condition[i], truth);
    for (size_t i = 0; condition.op == (truth ? Op::NotEqual : Op::Equal) && i < 2; ++i) {
      const Key other = key_of(condition[1 - i]);
      if (key_of(condition[i]).kind == Key::Kind::Own && other.kind == Key::Kind::Named) others_.push_back(other.name);
    }
  }

  const Program& program_;
  std::map<const Variable*, Binding> bindings_;
  std::vector<const ir::Function*> callers_;
  /// The parts of locals that the round is sure to have assigned by now.
  std::vector<Fact> filled_;
  std::vector<const Variable*> others_;
  std::vector<Access> accesses_;
  size_t visited_ = 0;
  bool is_lost_ = false;
};

}  // namespace

std::optional<std::vector<Access>> find_accesses(const Program& program, const Node& body, const Variable* own,
                                                 bool is_distinct) {
  return Collector(program, own, is_distinct).run(body);
}

}  // namespace vervet::symmetry
