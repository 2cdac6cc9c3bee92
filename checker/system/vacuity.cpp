#include "system/vacuity.hpp"

#include <algorithm>

namespace vervet {
namespace {

class TriggerFinder {
 public:
  TriggerFinder(PropertyKind kind, const AtomAnalysis& atoms) : is_ctl_(kind == PropertyKind::Ctl), atoms_(atoms) {}

  std::vector<Formula> find(const Formula& formula, Polarity polarity) const {
    if (formula.origin == Origin::Other) return {};
    if (formula.origin == Origin::ForAll) return in_for_all(formula, polarity);
    if (formula.op == Op::Not) return find(formula.operands[0], opposite(polarity));
    if (formula.op == Op::And || formula.op == Op::Or) return in_junction(formula, polarity);
    if (formula.op != Op::Atom) return in_temporal(formula, polarity);
    std::vector<Formula> triggers = atoms_.triggers(formula, polarity);
    for (Formula& trigger : triggers) trigger.offset = formula.offset;
    return triggers;
  }

 private:
  using Op = Formula::Op;
  using Origin = Formula::Origin;

  /// The operands are copies of one formula, and it is enough that a trigger happens in one of them.
  std::vector<Formula> in_for_all(const Formula& all, Polarity polarity) const {
    std::vector<Formula> triggers;
    for (const Formula& copy : all.operands) {
      std::vector<Formula> own = find(copy, polarity);
      triggers.resize(own.size(), {.op = Op::Or});
      for (size_t i = 0; i < own.size(); ++i) {
        triggers[i].text = own[i].text;
        triggers[i].operands.push_back(std::move(own[i]));
      }
    }
    return triggers;
  }

  std::vector<Formula> in_junction(const Formula& junction, Polarity polarity) const {
    const bool positive = polarity != Polarity::Negative;
    std::vector<Formula> triggers;
    if (junction.origin == Origin::Implication && positive) triggers.push_back(junction.operands[0].operands[0]);
    // Where one operand is enough, the next matters only if those before it have not decided.
    const bool one_is_enough = (junction.op == Op::Or) == positive;
    for (size_t i = 0; i < junction.operands.size(); ++i) {
      const bool has_alternative = one_is_enough && i + 1 < junction.operands.size();
      for (Formula& trigger : find(junction.operands[i], has_alternative ? not_required(polarity) : polarity)) {
        for (size_t before = 0; one_is_enough && before < i; ++before)
          trigger = given(junction.operands[before], junction.op == Op::And, std::move(trigger));
        triggers.push_back(std::move(trigger));
      }
    }
    return triggers;
  }

  static Formula given(const Formula& context, bool truth, Formula trigger) {
    if (context.op == Op::Not) return given(context.operands[0], !truth, std::move(trigger));
    std::string name = name_in_context(trigger.text, context.text, truth);
    Formula both = Formula::of(Op::And, truth ? context : Formula::of(Op::Not, context), std::move(trigger));
    both.text = std::move(name);
    return both;
  }

  std::vector<Formula> in_temporal(const Formula& formula, Polarity polarity) const {
    const Op next = is_ctl_ ? Op::EX : Op::Next;
    const Op sometime = is_ctl_ ? Op::EF : Op::Eventually;
    if (formula.op != Op::Always && formula.op != Op::AG) polarity = not_required(polarity);
    std::vector<Formula> triggers;
    for (const Formula& operand : formula.operands) {
      for (const Formula& trigger : find(operand, polarity)) {
        triggers.push_back(Formula::of(formula.is_next() ? next : sometime, trigger));
        triggers.back().text = trigger.text;
      }
    }
    return triggers;
  }

  bool is_ctl_;
  const AtomAnalysis& atoms_;
};

}  // namespace

Ternary forced_value(const Formula& formula, const AtomValue& now, const AtomValue& later) {
  using Op = Formula::Op;
  const auto first = [&](size_t operand) { return forced_value(formula.operands[operand], now, later); };
  const auto rest = [&](size_t operand) { return forced_value(formula.operands[operand], later, later); };
  // Where nothing is known of the first state that is not known of the rest, one pass is enough.
  const bool is_timeless = &now == &later;
  switch (formula.op) {
    case Op::Atom: return now(formula);
    case Op::Not: return static_cast<Ternary>(static_cast<int>(Ternary::True) - static_cast<int>(first(0)));
    case Op::And:
    case Op::Or: {
      const bool is_and = formula.op == Op::And;
      Ternary value = is_and ? Ternary::True : Ternary::False;
      for (size_t i = 0; i < formula.operands.size(); ++i)
        value = is_and ? std::min(value, first(i)) : std::max(value, first(i));
      return value;
    }
    case Op::Next:
    case Op::AX:
    case Op::EX: return rest(0);
    case Op::Always:
    case Op::AG:
    case Op::EG: return is_timeless ? rest(0) : std::min(first(0), rest(0));
    case Op::Eventually:
    case Op::AF:
    case Op::EF: return is_timeless ? rest(0) : std::max(first(0), rest(0));
    case Op::Until:
    case Op::Unless:
    case Op::AU:
    case Op::EU: break;
  }
  const Ternary afterwards = formula.op == Op::Unless ? std::max(rest(0), rest(1)) : rest(1);
  return is_timeless ? afterwards : std::max(first(1), std::min(first(0), afterwards));
}

std::vector<Formula> find_triggers(const Formula& formula, PropertyKind kind, const AtomAnalysis& atoms) {
  const auto constant_value = [&](const Formula& part) {
    return forced_value(part, atoms.constant_value, atoms.constant_value);
  };
  const auto is_switched_off = [&](const Formula& trigger) { return constant_value(trigger) == Ternary::False; };
  const Polarity polarity = kind == PropertyKind::Reachable ? Polarity::Positive : Polarity::Required;
  std::vector<Formula> triggers = TriggerFinder(kind, atoms).find(formula, polarity);
  if (std::ranges::any_of(triggers, is_switched_off) && constant_value(formula) != Ternary::True)
    std::erase_if(triggers, is_switched_off);
  return triggers;
}

std::string name_in_context(const std::string& trigger, const std::string& context, bool truth) {
  if (context.empty()) return trigger;
  return trigger + (truth ? ", given " + context : ", given not (" + context + ")");
}

}  // namespace vervet
