#include "frontend/vet/lower/labels.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "ir/limits.hpp"
#include "ir/rewrite.hpp"

namespace vervet::vet {
namespace {

template <class Test>
bool any_statement(const Node& node, const Test& test) {
  const auto inside = [&](const Node* part) { return part->type == nullptr && any_statement(*part, test); };
  return test(node) || std::ranges::any_of(node.args, inside);
}

bool holds_a_label(const Node& statement) {
  return any_statement(statement, [](const Node& node) { return label_of(node).has_value(); });
}

/// Whether it has a `break` of a loop around it, even one that is never reached.
bool holds_a_break(const Node& statement) {
  const auto inside = [](const Node* part) { return holds_a_break(*part); };
  return statement.op == Op::Break || (!is_loop(statement.op) && std::ranges::any_of(statement.args, inside));
}

bool may_be(const Node& condition, bool truth, const PathFilter& filter) {
  if (condition.is_literal() && !condition.uses_constant) return (condition.number != 0) == truth;
  return !filter.rules_out || !filter.rules_out(condition, truth);
}

class ResumableLoops {
 public:
  explicit ResumableLoops(ir::Builder& build) : build_(build) {}

  const Node* rewrite(const Node& node, ir::Rewriter& rewriter) {
    if (node.op == Op::Read && counters_.contains(node.variable))
      return build_.read(counters_[node.variable], node.span);
    if (node.op == Op::LetIn) return with_own_variable(node, rewriter);
    if (node.op == Op::Block) return rewriter.rewrite_parts(*with_labels_in_rounds(node));
    if (node.op == Op::While && node.text == "loop" &&
        exits_of(node[1], {[](size_t) { return false; }}).falls_through) {
      throw InputError(node.span, "there is a way round this loop that passes no label, so a step might never end",
                       "put a label on the loop or on its first statement, as in 'again: …'");
    }
    if (!is_loop(node.op) || node.op == Op::While || !holds_a_label(node)) return rewriter.rewrite_parts(node);
    const bool counts = node.op == Op::ForRange || (node.op == Op::ForType && node.variable->type->is_scalar());
    if (counts) {
      Variable* counter = build_.variable(node.variable->name, node.variable->type, node.variable->span, Mutable);
      counter->bounds = node.variable->bounds;
      counters_[node.variable] = counter;
    }
    const Node& loop = *rewriter.rewrite_parts(node);
    if (!counts) return over_remaining_values(loop);
    return loop.op == Op::ForRange ? over_range(loop) : over_scalar_type(loop);
  }

 private:
  static constexpr auto Mutable = Variable::Storage::Mutable;

  /// A name that `is` binds has a LetIn in the condition, and a Let in the block. Only the second may become part of
  /// the state, so the first needs another variable.
  const Node* with_own_variable(const Node& let, ir::Rewriter& rewriter) {
    const Variable* own = build_.variable(let.variable->name, let.variable->type, let.variable->span);
    counters_[let.variable] = own;
    Node copy = *rewriter.rewrite_parts(let);
    counters_.erase(let.variable);
    copy.variable = own;
    return build_.add(std::move(copy));
  }

  const Node* with_labels_in_rounds(const Node& whole) {
    Node moved = whole;
    moved.args.clear();
    for (const Node* statement : whole.args) {
      const auto is_no_mark = [](const Node* before) { return before->op != Op::Mark; };
      const auto label = std::find_if(moved.args.rbegin(), moved.args.rend(), is_no_mark);
      if (statement->op == Op::While && label != moved.args.rend() && label_of(**label)) {
        Nodes round(label.base() - 1, moved.args.end());
        moved.args.resize(moved.args.size() - round.size());
        const Nodes test{statement->args[0], statement->args[1], build_.statement(Op::Break, {})};
        round.push_back(may_be(*test[0], false, {}) ? build_.statement(Op::If, statement->span, test) : test[1]);
        statement =
            build_.statement(Op::While, statement->span, {build_.boolean(true), build_.block(std::move(round))});
      }
      moved.args.push_back(statement);
    }
    return moved.args == whole.args ? &whole : build_.add(std::move(moved));
  }

  /// The bound on the rounds is kept in `number`.
  const Node* repeat(const Node& loop, const Node* condition, Nodes body, uint64_t most_rounds) {
    const bool is_bounded = most_rounds <= ir::limits::while_rounds;
    return build_.make(Op::While, nullptr, loop.span, {condition, build_.block(std::move(body))},
                       is_bounded ? static_cast<int64_t>(most_rounds) : 0);
  }

  const Node* counting(const Node& loop, const Node* first, const Node* last, const Node* next) {
    const Variable* counter = counters_[loop.variable];
    const Node* is_last = build_.equality(Op::Equal, {}, build_.read(counter, {}), last);
    const Nodes body{loop.args.back(), build_.when(is_last, build_.statement(Op::Break, {})),
                     build_.assign(counter, build_.convert(next, counter->type))};
    const uint64_t values = std::min(counter->type->count, ir::saturating_add(counter->bounds.span(), 1));
    return build_.block({build_.binding(Op::Let, counter, {}, {build_.convert(first, counter->type)}),
                         repeat(loop, build_.boolean(true), body, values)});
  }

  const Node* over_range(const Node& loop) {
    Nodes statements;
    const auto held = [&](const Node* end, const char* suffix) {
      if (end->is_literal()) return end;
      Variable* variable = build_.variable(loop.variable->name + suffix, end->type, loop.span);
      variable->bounds = bounds_of(*end);
      statements.push_back(build_.binding(Op::Let, variable, {}, {end}));
      return build_.read(variable, {});
    };
    const Node* first = held(loop.args[0], ".first");
    const Node* last = held(loop.args[1], ".last");
    const Node* next = build_.arithmetic(Op::Add, {}, build_.read(counters_[loop.variable], {}), loop.args[2]);
    const Node* has_rounds = build_.test(loop[2].number > 0 ? Op::LessEqual : Op::GreaterEqual, {}, {first, last});
    statements.push_back(build_.when(has_rounds, counting(loop, first, last, next)));
    return build_.block(std::move(statements));
  }

  const Node* over_scalar_type(const Node& loop) {
    const Type* type = loop.variable->type;
    const ir::Interval values = type->values;
    const bool backwards = loop.number == 1;
    const int64_t stride = backwards ? -1 : 1;
    // The warning that symmetry is lost needs a place. Other made-up code has none, so that it gets no mutants.
    const Span span = type->has_symmetry ? loop.span : Span{};
    const auto value = [&](int64_t number) { return build_.make(Op::Literal, type, span, {}, number); };
    const Node* first = value(backwards ? values.high : values.low);
    const Node* last = value(backwards ? values.low : values.high);
    const Node* current = build_.read(counters_[loop.variable], {});
    if (type->is(Type::Kind::Integer))
      return counting(loop, first, last, build_.arithmetic(Op::Add, {}, current, build_.integer(stride)));
    if (type->has_symmetry) {
      const Node* each = build_.statement(Op::Yield, {}, {build_.read(loop.variable, {})});
      first = build_.make(backwards ? Op::Greatest : Op::Least, type, span,
                          {build_.binding(Op::ForType, loop.variable, span, {each})});
    }
    Nodes successors;
    for (int64_t number = values.low; number <= values.high; ++number)
      successors.push_back(value(std::clamp(number + stride, values.low, values.high)));
    const Type* table = ir::Builder::checked(build_.types().array(type, type), loop.span);
    return counting(loop, first, last,
                    build_.make(Op::Index, type, {}, {build_.make(Op::Make, table, span, successors), current}));
  }

  const Node* over_remaining_values(const Node& loop) {
    const Variable* element = loop.variable;
    const uint64_t most = loop.op == Op::ForEach ? loop[0].type->most_elements() : element->type->count;
    const Type* list = ir::Builder::checked(build_.types().list(most, element->type), loop.span);
    Node listing = loop;
    listing.variable = build_.variable(element->name, element->type, element->span);
    listing.args.back() = build_.statement(Op::Yield, {}, {build_.read(listing.variable, {})});
    const Variable* remaining = build_.variable(element->name + ".rest", list, loop.span, Mutable);
    const Node* rest = build_.read(remaining, {});
    const Node* zero = build_.integer(0);
    const Node* length = build_.make(Op::Length, build_.types().integer(), {}, {rest});
    const Nodes body{build_.when(build_.test(Op::Equal, {}, {length, zero}), build_.statement(Op::Break, {})),
                     build_.binding(Op::Let, element, {}, {build_.make(Op::Index, element->type, {}, {rest, zero})}),
                     build_.statement(Op::Remove, {}, {rest, zero}), loop.args.back()};
    const Node* all = build_.make(Op::Collect, list, loop.span, {build_.add(std::move(listing))});
    return build_.block(
        {build_.binding(Op::Let, remaining, {}, {all}), repeat(loop, build_.boolean(true), body, most + 1)});
  }

  ir::Builder& build_;
  /// The variable of a counting loop is replaced by one that can be assigned, and that of a LetIn by one of its own.
  std::map<const Variable*, const Variable*> counters_;
};

class LabelCutter {
 public:
  LabelCutter(ir::Builder& build, const Node& body, size_t end) : build_(build), body_(body), end_(end) {}

  const Node* from(size_t label) {
    Nodes path;
    find_path(body_, label, path);
    Nodes code;
    bool goes_on = true;
    for (size_t depth = 1; depth < path.size(); ++depth) {
      const Node& around = *path[depth];
      if (around.op == Op::Block) {
        auto next = std::ranges::find(around.args, path[depth - 1]) + 1;
        for (; goes_on && next != around.args.end(); ++next) goes_on = append(**next, code);
      } else if (is_loop(around.op)) {
        if (goes_on) append(around, code);
        code = as_one_round(std::move(code));
        goes_on = exits_of(*block(code)).falls_through;
      }
    }
    if (goes_on) stop_at(end_, code);
    return block(std::move(code));
  }

 private:
  /// The path begins with the label, and ends with `node`.
  static bool find_path(const Node& node, size_t label, Nodes& path) {
    const auto leads_there = [&](const Node* part) { return part->type == nullptr && find_path(*part, label, path); };
    if (label_of(node) != label && std::ranges::none_of(node.args, leads_there)) return false;
    path.push_back(&node);
    return true;
  }

  const Node* block(Nodes statements) { return build_.statement(Op::Block, body_.span, std::move(statements)); }

  void stop_at(size_t label, Nodes& code) {
    code.push_back(build_.make(Op::Block, nullptr, {}, {}, static_cast<int64_t>(label) + 1));
    code.push_back(build_.statement(Op::Return, {}));
  }

  const Node* rounds(int64_t count, const Node* body) {
    const Variable* round = build_.variable("round", build_.types().range({1, count}), {});
    return build_.binding(Op::ForType, round, {}, {body});
  }

  /// Gives each `break` in the code a loop to leave. What comes before the first stays outside, where a leading
  /// `await` can become part of the guard.
  Nodes as_one_round(Nodes code) {
    const auto first = std::ranges::find_if(code, [](const Node* statement) { return holds_a_break(*statement); });
    if (first == code.end()) return code;
    const Node* once = rounds(1, block({first, code.end()}));
    code.erase(first, code.end());
    code.push_back(once);
    return code;
  }

  Nodes up_to_a_label(const Node& statement) {
    Nodes code;
    append(statement, code);
    return code;
  }

  /// Appends a statement as far as its labels, and returns whether control can reach its end.
  bool append(const Node& statement, Nodes& code) {
    if (label_of(statement) || statement.op == Op::Return) {
      stop_at(label_of(statement).value_or(end_), code);
      return false;
    }
    if (statement.op == Op::Block)
      return std::ranges::all_of(statement.args, [&](const Node* part) { return append(*part, code); });
    const auto stops = [](const Node& node) { return label_of(node) || node.op == Op::Return; };
    if (!any_statement(statement, stops)) {
      code.push_back(&statement);
    } else if (statement.op == Op::While) {
      return append_while(statement, code);
    } else {
      Node copy = statement;
      for (const Node*& part : copy.args) part = part->type == nullptr ? block(up_to_a_label(*part)) : part;
      code.push_back(build_.add(std::move(copy)));
    }
    return exits_of(*code.back()).falls_through;
  }

  /// Most loops stop at a label within one round, and then no loop is left of them.
  bool append_while(const Node& loop, Nodes& code) {
    Nodes body;
    Nodes whole;
    if (append(loop[1], body)) {
      const Node* round = block(std::move(body));
      whole = {loop.number > 0 ? rounds(loop.number, round)
                               : build_.statement(Op::While, loop.span, {loop.args[0], round})};
    } else {
      whole = as_one_round(std::move(body));
      if (may_be(loop[0], false, {}) || !may_be(loop[0], true, {}))
        whole = {build_.statement(Op::If, loop.span, {loop.args[0], block(whole), block({})})};
    }
    code.insert(code.end(), whole.begin(), whole.end());
    return exits_of(*block(std::move(whole))).falls_through;
  }

  ir::Builder& build_;
  const Node& body_;
  size_t end_;
};

}  // namespace

std::optional<size_t> label_of(const Node& node) {
  if (node.op != Op::Block || node.number == 0) return std::nullopt;
  return static_cast<size_t>(node.number - 1);
}

Exits exits_of(const Node& statement, const PathFilter& filter) {
  if (const auto label = label_of(statement)) return {.falls_through = !filter.passes || filter.passes(*label)};
  Exits exits;
  const auto follow = [&](const Node& part) {
    const Exits inner = exits_of(part, filter);
    exits.breaks |= inner.breaks;
    exits.returns |= inner.returns;
    return inner.falls_through;
  };
  if (statement.op == Op::Block) {
    exits.falls_through = std::ranges::all_of(statement.args, [&](const Node* part) { return follow(*part); });
  } else if (statement.op == Op::If) {
    for (const bool truth : {true, false}) {
      if (may_be(statement[0], truth, filter) && follow(statement[truth ? 1 : 2])) exits.falls_through = true;
    }
  } else if (statement.op == Op::While) {
    if (may_be(statement[0], true, filter)) follow(statement[1]);
    exits.falls_through = std::exchange(exits.breaks, false) || may_be(statement[0], false, filter);
  } else if (is_loop(statement.op)) {
    // A type has at least one value, but a range or a collection may be empty.
    const bool ends = follow(*statement.args.back()) || statement.op != Op::ForType;
    exits.falls_through = std::exchange(exits.breaks, false) || ends;
  } else {
    exits.breaks = statement.op == Op::Break;
    exits.returns = statement.op == Op::Return;
    exits.falls_through = !exits.breaks && !exits.returns && statement.op != Op::Discard;
  }
  return exits;
}

const Node* with_resumable_loops(ir::Builder& build, const Node& body) {
  ResumableLoops loops(build);
  const auto rule = [&](const Node& node, ir::Rewriter& rewriter) { return loops.rewrite(node, rewriter); };
  return ir::Rewriter(build.model(), rule).rewrite(body);
}

const Node* code_from_label(ir::Builder& build, const Node& body, size_t label, size_t end) {
  return LabelCutter(build, body, end).from(label);
}

}  // namespace vervet::vet
