#include "random_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include "support.hpp"

namespace vervet::test_support {
namespace {

using Texts = std::vector<std::string>;

struct Shape {
  enum Kind : uint8_t { Bool, Range, Enum, Optional, Variant, Record, Array, List, Channel, Set, SizedSet, Bag };

  Kind kind = Bool;
  std::string name = "bool";
  /// Of a range, or of an array's indices. `high` is also the capacity of a collection that has one.
  int64_t low = 0;
  int64_t high = 0;
  std::vector<const Shape*> parts;
  /// About how many values it has.
  double count = 2;

  bool is_unordered() const { return kind >= Set; }
  const char* brackets() const { return is_unordered() ? "{@}" : "[@]"; }
};

struct Named {
  std::string text;
  const Shape* shape;
  bool assignable = false;
  std::vector<const Shape*> parameters;
  bool has_effects = false;
  /// Whether the place lies inside a list or an optional.
  bool may_vanish = false;
};

const char* word_for(Shape::Kind kind) {
  return kind == Shape::List ? "list" : kind == Shape::Channel ? "channel" : kind == Shape::Bag ? "bag" : "set";
}

class Writer {
 public:
  explicit Writer(uint64_t seed) : dice_(seed), shapes_(1) {}

  std::string program() {
    text_ = "enum E { A, B, C }\n";
    shapes_.push_back({Shape::Enum, "E", 0, 0, {}, 3});
    for (int i = 0; i < 11; ++i) add_shape(i < 3);
    for (int i = 0; i < 7; ++i) {
      places_.push_back({fresh("v"), any_shape(), true});
      text_ += fmt::format("var {}: {} = {}\n", places_.back().text, places_.back().shape->name,
                           literal(*places_.back().shape, 0));
    }
    for (int i = 0; i < 3; ++i) add_function(false, i == 2);
    for (int i = 0; i < 4; ++i) add_function(true, true);
    for (int i = 0; i < 2; ++i) add_risky_write();
    const std::string choosing = add_choosing_action();
    text_ += fmt::format("invariant {}: enabled({})\n", fresh("p"), choosing);
    for (int i = 0; i < 3; ++i) text_ += fmt::format("invariant {}: {}\n", fresh("p"), condition(3));
    return text_;
  }

 private:
  std::string fresh(const char* stem) { return fmt::format("{}{}", stem, names_++); }

  const Shape* any_shape(double most_values = 1e300) {
    while (true) {
      const Shape& shape = shapes_[static_cast<size_t>(dice_.below(static_cast<int>(shapes_.size())))];
      if (shape.count <= most_values) return &shape;
    }
  }

  void add_shape(bool is_range) {
    Shape shape{is_range ? Shape::Range : static_cast<Shape::Kind>(dice_.between(Shape::Optional, Shape::Bag)),
                fresh("T")};
    shape.low = dice_.one_in(2) ? 0 : dice_.between(-3, 2);
    shape.high = shape.low + dice_.below(5);
    if (!is_range) shape.parts = {any_shape(shape.kind == Shape::Set ? 150 : 1e60)};
    while (shape.kind == Shape::Optional && shape.parts[0]->kind == Shape::Optional) shape.parts = {any_shape()};
    const std::string inner = is_range ? "" : shape.parts[0]->name;
    const double inner_count = is_range ? 0 : shape.parts[0]->count;
    std::string definition;
    switch (shape.kind) {
      case Shape::Range:
        if (dice_.one_in(4)) shape.high = dice_.pick(std::array<int64_t, 4>{70, 1000, int64_t{1} << 40, INT64_MAX - 9});
        shape.count = static_cast<double>(shape.high - shape.low) + 1;
        definition = fmt::format("{}..{}", shape.low, shape.high);
        break;
      case Shape::Optional:
        shape.count = inner_count + 1;
        definition = "optional " + inner;
        break;
      case Shape::Set:
        shape.count = std::pow(2, inner_count);
        definition = "set of " + inner;
        break;
      case Shape::Array:
        shape.count = std::pow(inner_count, shape.high - shape.low + 1);
        definition = fmt::format("array[{}..{}] of {}", shape.low, shape.high, inner);
        break;
      case Shape::List:
      case Shape::Channel:
      case Shape::SizedSet:
      case Shape::Bag:
        shape.high = dice_.between(1, 4);
        shape.count = std::pow(inner_count + 1, shape.high);
        definition = fmt::format("{}[{}] of {}", word_for(shape.kind), shape.high, inner);
        break;
      default: shape.parts.push_back(any_shape(1e60)); shape.count = inner_count * shape.parts[1]->count;
    }
    if (shape.kind == Shape::Variant) {
      text_ += fmt::format("enum {0} {{ {0}a(f0: {1}), {0}b, {0}c(f0: {1}, f1: {2}) }}\n", shape.name, inner,
                           shape.parts[1]->name);
      shape.count += inner_count + 1;
      shapes_.push_back(std::move(shape));
      return;
    }
    text_ += shape.kind == Shape::Record
                 ? fmt::format("record {} {{ f0: {}, f1: {} }}\n", shape.name, inner, shape.parts[1]->name)
                 : fmt::format("type {} = {}\n", shape.name, definition);
    shapes_.push_back(std::move(shape));
  }

  void add_function(bool is_action, bool has_effects) {
    const size_t scope = places_.size();
    Named function{fresh("f"), dice_.one_in(is_action ? 3 : 1) ? any_shape() : nullptr};
    Texts parameters;
    for (int i = dice_.below(3); i > 0; --i) {
      places_.push_back({fresh("a"), any_shape(is_action ? 16 : 1e300)});
      function.parameters.push_back(places_.back().shape);
      parameters.push_back(fmt::format("{}: {}", places_.back().text, places_.back().shape->name));
    }
    result_ = function.shape;
    std::string text = fmt::format("{} {}({}){}", is_action ? "action" : "def", function.text,
                                   fmt::join(parameters, ", "), result_ != nullptr ? " -> " + result_->name : "");
    if (is_action && !dice_.one_in(3)) text += " when " + condition(2);
    may_assign_state_ = function.has_effects = has_effects;
    text += " {\n" + statements(2, false);
    if (result_ != nullptr) text += "return " + value(*result_, 2) + "\n";
    text_ += text + "}\n";
    may_assign_state_ = false;
    places_.resize(scope);
    if (!is_action) functions_.push_back(std::move(function));
  }

  /// An action that picks twice, perhaps for each member of a collection. Returns its name.
  std::string add_choosing_action() {
    const size_t scope = places_.size();
    std::string name = fresh("f");
    std::string text = "action " + name;
    if (dice_.one_in(2)) text += "(" + clause(1) + ")";
    if (dice_.one_in(4)) text += " assume " + condition(1);
    result_ = nullptr;
    may_assign_state_ = true;
    const std::string body = choice(1);
    text_ += text + " {\n" + body + "}\n";
    may_assign_state_ = false;
    places_.resize(scope);
    return name;
  }

  std::string choice(int depth) {
    const size_t scope = places_.size();
    const auto rest = [&] { return depth > 0 ? choice(depth - 1) : statements(0, false); };
    std::string text = dice_.one_in(3) ? statement(0, false) + "\n" : "";
    text += dice_.one_in(3) ? fill("either {\n@} or {\n@}\n", {rest(), rest()})
                            : fill("choose @@\n@", {clause(1), dice_.one_in(3) ? " if " + condition(1) : "", rest()});
    places_.resize(scope);
    return text;
  }

  /// An action with one write, whose operand is likely to remove its target. Longer ones seldom get that far.
  void add_risky_write() {
    may_assign_state_ = true;
    Named target = place(1);
    for (int attempt = 0; attempt < 50 && !target.may_vanish; ++attempt) target = place(1);
    const std::string statement = write(target, 0, 1);
    text_ += fmt::format("action {} {{ {} }}\n", fresh("f"), statement);
    may_assign_state_ = false;
  }

  /// Mostly in range, so that most steps are no error.
  std::string number_in(int64_t low, int64_t high, int depth) {
    if (depth <= 0)
      return fmt::format(
          "({})", dice_.one_in(4) ? high : low + dice_.below(static_cast<int>(std::min<int64_t>(9, high - low) + 1)));
    return dice_.one_in(12) ? integer(depth - 1)
                            : fmt::format("({} % {} + {})", integer(depth - 1), high - low + 1, low);
  }

  /// Sometimes passes an expression through a new function that also changes `variable`. If a place in that variable
  /// is being used meanwhile, it may vanish.
  std::string with_effect(std::string expression, const Shape& shape, const Named& variable, int rarity) {
    if (!may_assign_state_ || variable.text[0] != 'v' || !dice_.one_in(rarity)) return expression;
    const std::string name = fresh("g");
    const std::string change = variable.shape->kind == Shape::List && dice_.one_in(2)
                                   ? fmt::format("if len({0}) > 0 {{ {0}.remove(0) }}", variable.text)
                                   : variable.text + " = " + literal(*variable.shape, 0);
    text_ += fmt::format("def {0}(kept: {1}) -> {1} {{ {2}; return kept }}\n", name, shape.name, change);
    return fmt::format("{}({})", name, expression);
  }

  const Named& root_of(const Named& place) const {
    return *std::ranges::find(places_, place.text.substr(0, place.text.find_first_of(".[")), &Named::text);
  }

  /// A variable, or a part of one.
  Named place(int depth) {
    const Named root = dice_.pick(places_);
    Named place = root;
    while (depth > 0 && !dice_.one_in(3)) {
      const bool is_optional = place.shape->kind == Shape::Optional;
      const Shape& whole = is_optional ? *place.shape->parts[0] : *place.shape;
      if (whole.kind != Shape::Record && whole.kind != Shape::Array && whole.kind != Shape::List) break;
      if ((is_optional || whole.kind == Shape::List) && dice_.one_in(2)) break;
      const size_t field = whole.kind == Shape::Record && dice_.one_in(2) ? 1 : 0;
      if (whole.kind == Shape::Record) {
        place.text += fmt::format(".f{}", field);
      } else {
        const int64_t last = whole.kind == Shape::Array ? whole.high : dice_.below(2);
        const std::string index = number_in(whole.kind == Shape::Array ? whole.low : 0, last, depth - 1);
        place.text += "[" + with_effect(index, integer_, root, 8) + "]";
      }
      place.shape = whole.parts[field];
      place.may_vanish |= is_optional || whole.kind == Shape::List;
    }
    return place;
  }

  template <class Test>
  std::optional<Named> place_where(int depth, const Test& test) {
    for (int attempt = 0; attempt < 6; ++attempt) {
      if (Named found = place(depth); test(found)) return found;
    }
    return std::nullopt;
  }

  /// "x in DOMAIN", with x left in scope.
  std::string clause(int depth) {
    const auto whole = place_where(depth, [](const Named& found) { return found.shape->kind >= Shape::Array; });
    const Shape* type = any_shape(10);
    const int kind = dice_.below(whole ? 4 : 2);
    std::string domain = kind == 0   ? type->name
                         : kind == 1 ? fill("max(-9, @)..min(@, 9)", {number_in(-1, 2, depth), number_in(0, 3, depth)})
                                     : whole->text;
    if (dice_.one_in(4)) domain = "reversed(" + domain + ")";
    places_.push_back({fresh("x"), kind == 0 ? type : kind == 1 ? &integer_ : whole->shape->parts[0]});
    return places_.back().text + " in " + domain;
  }

  template <class Element>
  std::string comprehension(int depth, const Element& element) {
    const std::string loop = clause(depth - 1);
    const std::string filter = dice_.one_in(3) ? " if " + condition(depth - 1) : "";
    std::string text = element() + " for " + loop + filter;
    places_.pop_back();
    return text;
  }

  /// Arguments are evaluated in no fixed order, so whatever rolls the dice is put in a list first.
  template <size_t Count>
  static std::string fill(std::string form, const std::string (&parts)[Count]) {
    for (const std::string& part : parts) form.replace(form.find('@'), 1, part);
    return form;
  }

  std::string integer(int depth) {
    const auto operand = [&] { return integer(depth - 1); };
    switch (depth <= 0 ? 9 : dice_.below(10)) {
      case 0:
      case 1: return fill("(@ @ @)", {operand(), dice_.pick(Texts{"+", "+", "-", "*"}), operand()});
      case 2:
        return fill("(@ @ @)", {operand(), dice_.pick(Texts{"/", "%"}),
                                dice_.one_in(4) ? operand() : dice_.pick(Texts{"2", "3", "-3"})});
      case 3: return fill(dice_.pick(Texts{"min(@, @)", "max(@, -@)", "abs(@ - @)"}), {operand(), operand()});
      case 4: return fill("(if @ then @ else @)", {condition(depth - 1), operand(), operand()});
      case 5:
        return fill("@(@)", {dice_.pick(Texts{"sum", "sum", "sum", "min", "max"}), comprehension(depth, operand)});
      case 6: return fill("count(@)", {comprehension(depth, [&] { return condition(depth - 1); })});
      case 7:
        if (const auto whole = place_where(depth, [](const Named& found) { return found.shape->kind >= Shape::Array; }))
          return "len(" + whole->text + ")";
        [[fallthrough]];
      default: {
        const auto found =
            place_where(depth, [](const Named& candidate) { return candidate.shape->kind == Shape::Range; });
        return found && !dice_.one_in(5) ? found->text : number_in(-2, 7, 0);
      }
    }
  }

  std::string condition(int depth) {
    const auto operand = [&] { return condition(depth - 1); };
    const Named some = place(depth);
    if (depth > 0 && some.shape->kind == Shape::Variant && !dice_.one_in(4)) return member_test(some, depth);
    switch (depth <= 0 ? dice_.below(2) : dice_.below(8)) {
      case 0:
        return fill("(@ @ @)",
                    {integer(depth - 1), dice_.pick(Texts{"<", "<=", "==", "!=", ">", ">="}), integer(depth - 1)});
      case 1:
        return fill("(@ @ @)", {some.text, dice_.pick(Texts{"==", "!="}), operand_for(some, *some.shape, depth - 1)});
      case 2: return fill("(not @)", {operand()});
      case 3: return fill("@(@)", {dice_.pick(Texts{"all", "any"}), comprehension(depth, operand)});
      case 4:
        if (some.shape->is_unordered() && dice_.one_in(2))
          return fill("(@ <= @)", {some.text, operand_for(some, *some.shape, depth - 1)});
        if (some.shape->kind >= Shape::Array)
          return fill("(@ in @)", {value(*some.shape->parts[0], depth - 1), some.text});
        [[fallthrough]];
      default: return fill("(@ @ @)", {operand(), dice_.pick(Texts{"and", "and", "or", "implies"}), operand()});
    }
  }

  /// A pattern for the member with two fields, whose names are left in scope.
  std::string pattern(const Shape& variant) {
    for (const Shape* field : variant.parts) places_.push_back({fresh("b"), field});
    return fmt::format("{}c({}, {})", variant.name, places_[places_.size() - 2].text, places_.back().text);
  }

  std::string member_test(const Named& subject, int depth) {
    const Shape& variant = *subject.shape;
    const std::string other = condition(depth - 1);
    const size_t scope = places_.size();
    const std::string member = pattern(variant);
    const std::string first = with_effect(condition(depth - 1), shapes_[0], root_of(subject), 3);
    const Named field = places_[scope + static_cast<size_t>(dice_.below(2))];
    const std::string rest = fill("(@ or @ != @)", {first, field.text, value(*field.shape, depth - 1)});
    places_.resize(scope);
    if (dice_.one_in(2)) return fill("(@ is @ @ @)", {subject.text, member, dice_.pick(Texts{"and", "implies"}), rest});
    return fill("(match @ { @b => @, @ => @, else => false })", {subject.text, variant.name, other, member, rest});
  }

  std::string literal(const Shape& shape, int depth) {
    const auto part = [&](size_t index) {
      return depth <= 0 ? literal(*shape.parts[index], 0) : value(*shape.parts[index], depth - 1);
    };
    Texts items;
    switch (shape.kind) {
      case Shape::Bool: return depth > 0 ? condition(depth - 1) : dice_.pick(Texts{"true", "false"});
      case Shape::Range: return number_in(shape.low, shape.high, depth);
      case Shape::Enum: return dice_.pick(Texts{"A", "B", "E.C"});
      case Shape::Optional: return dice_.one_in(3) ? "none" : part(0);
      case Shape::Variant:
        if (dice_.one_in(2)) return shape.name + fill("c(@, @)", {part(0), part(1)});
        return shape.name + (dice_.one_in(3) ? "b" : fill("a(f0: @)", {part(0)}));
      case Shape::Record: return shape.name + fill("(f0: @, f1: @)", {part(0), part(1)});
      default:
        for (int64_t i = shape.kind == Shape::Array
                             ? shape.high - shape.low + 1
                             : dice_.below(shape.kind == Shape::Set ? 4 : static_cast<int>(shape.high) + 1);
             i > 0; --i)
          items.push_back(part(0));
        return fill(shape.brackets(), {fmt::format("{}", fmt::join(items, ", "))});
    }
  }

  std::string value(const Shape& shape, int depth) {
    if (&shape == &integer_) return integer(depth);
    const auto same = place_where(depth, [&](const Named& found) {
      return found.shape == &shape || (shape.kind == Shape::Optional && found.shape == shape.parts[0]);
    });
    if (same && dice_.one_in(2)) return same->text;
    if (may_assign_state_ && depth > 0) {
      const auto channel = place_where(depth, [&](const Named& found) {
        return found.assignable && found.shape->kind == Shape::Channel && found.shape->parts[0] == &shape;
      });
      if (channel) return channel->text + ".receive()";
    }
    for (const Named& function : functions_) {
      if (depth <= 0 || function.shape != &shape || (function.has_effects && !may_assign_state_) || dice_.one_in(3))
        continue;
      Texts arguments;
      for (const Shape* parameter : function.parameters) arguments.push_back(value(*parameter, depth - 1));
      return fmt::format("{}({})", function.text, fmt::join(arguments, ", "));
    }
    const auto element = [&] { return value(*shape.parts[0], depth - 1); };
    if (depth > 0 && same && dice_.one_in(2)) {
      if (shape.is_unordered())
        return fill("(@ @ @)", {same->text, dice_.pick(Texts{"|", "&", "-"}), operand_for(*same, shape, depth - 1)});
      if (shape.kind == Shape::List && dice_.one_in(2)) return fill("(@ + [@])", {same->text, element()});
      return fill("(if @ then @ else @)", {condition(depth - 1), same->text, value(shape, depth - 1)});
    }
    if (depth > 0 && shape.kind >= Shape::List && dice_.one_in(4))
      return fill(shape.brackets(), {comprehension(depth, element)});
    return literal(shape, depth);
  }

  /// A value that is evaluated after `earlier`, and may change it.
  std::string operand_for(const Named& earlier, const Shape& shape, int depth) {
    const std::string text = value(shape, depth);
    return with_effect(text, shape, root_of(earlier), 3);
  }

  std::string statement(int depth, bool in_loop) {
    const auto target = place_where(
        2, [&](const Named& found) { return found.assignable && (may_assign_state_ || found.text[0] != 'v'); });
    if (may_assign_state_ && dice_.one_in(12))
      return fill("@ @ or @", {dice_.pick(Texts{"await", "await", "assume"}), condition(0), condition(1)});
    switch (dice_.below(depth > 0 ? 10 : 7)) {
      case 0: {
        const Shape* shape = any_shape();
        const std::string first = value(*shape, 2);
        places_.push_back({fresh("l"), shape, dice_.one_in(2)});
        return fill("@ @: @ = @", {places_.back().assignable ? "var" : "let", places_.back().text, shape->name, first});
      }
      case 1:
        return fill("if @ { @ }", {condition(1), in_loop              ? "break"
                                                 : result_ != nullptr ? "return " + value(*result_, 1)
                                                                      : "return"});
      case 7:
        return fill("if @ {\n@} else {\n@}",
                    {condition(2), statements(depth - 1, in_loop), statements(depth - 1, in_loop)});
      case 8: {
        std::string loop = fill("for @ {\n@}", {clause(1), statements(depth - 1, true)});
        places_.pop_back();
        return loop;
      }
      case 9: {
        const std::string rounds = fresh("n");
        return fill("var @ = 0\nwhile @ < 3 and @ {\n@ += 1\n@}",
                    {rounds, rounds, condition(1), rounds, statements(depth - 1, true)});
      }
      default: break;
    }
    if (!target) return fill("assert @ or @", {condition(0), condition(1)});
    return write(*target, 2, 3);
  }

  /// One time in `rarity`, the operand also changes the variable that is written to.
  std::string write(const Named& target, int depth, int rarity) {
    const Shape& shape = *target.shape;
    const auto operand = [&](const std::string& text, const Shape& type) {
      return with_effect(text, type, root_of(target), rarity);
    };
    const auto element = [&] { return operand(value(*shape.parts[0], depth - 1), *shape.parts[0]); };
    const auto small_number = [&] { return operand(number_in(0, 1, dice_.below(2)), integer_); };
    if (shape.kind == Shape::Channel && may_assign_state_ && !dice_.one_in(4))
      return dice_.one_in(3) ? target.text + ".receive()" : fill("@.send(@)", {target.text, element()});
    if (shape.kind == Shape::Bag && dice_.one_in(2))
      return fill("@.@(@)", {target.text, dice_.pick(Texts{"add", "add", "remove"}), element()});
    if (shape.is_unordered() && dice_.one_in(2))
      return fill("@ @= {@}", {target.text, dice_.pick(Texts{"|", "|", "-", "&"}), element()});
    if (shape.kind == Shape::List && dice_.one_in(4)) return fill("@.push(@)", {target.text, element()});
    if (shape.kind == Shape::List && dice_.one_in(3)) return fill("@.remove(@)", {target.text, small_number()});
    if (shape.kind == Shape::Range && dice_.one_in(4)) return fill("@ += @", {target.text, small_number()});
    return fill("@ = @", {target.text, operand(value(shape, depth), shape)});
  }

  std::string statements(int depth, bool in_loop) {
    const size_t scope = places_.size();
    std::string text;
    for (int i = dice_.between(1, 3); i > 0; --i) text += statement(depth, in_loop) + "\n";
    places_.resize(scope);
    return text;
  }

  Dice dice_;
  std::deque<Shape> shapes_;
  const Shape integer_{Shape::Range, "int"};
  std::vector<Named> places_;
  std::vector<Named> functions_;
  const Shape* result_ = nullptr;
  bool may_assign_state_ = false;
  std::string text_;
  int names_ = 0;
};

}  // namespace

std::string random_program(uint64_t seed) { return Writer(seed).program(); }

}  // namespace vervet::test_support
