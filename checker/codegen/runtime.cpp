#include "codegen/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ir/limits.hpp"
#include "ir/multiset.hpp"
#include "ir/unpack.hpp"
#include "support/text.hpp"

namespace vervet::codegen {
namespace {

std::string message_for(const ir::Node& node, Failure failure, int64_t value) {
  const std::string text = is_arithmetic(node.op) && !node.text.empty() ? node.text : node.span.quote();
  switch (failure) {
    case Failure::OutOfRange:
      if (!node.type->required()->is_scalar())
        return fmt::format("'{}' holds {}, which does not fit {}", text, value, to_string(*node.type));
      return fmt::format("'{}' gives {}, which is outside {}", text, value, to_string(*node.type));
    case Failure::BadIndex:
      if (!node[0].type->is(ir::Type::Kind::Array))
        return fmt::format("'{}' has no element {}", node[0].span.quote(), value);
      return fmt::format("the index in '{}' is {}, which is outside {}", text, value, to_string(*node[0].type->index));
    case Failure::Full:
      return fmt::format("'{}' needs room for more than {}", text, counted(static_cast<uint64_t>(value), "element"));
    case Failure::DivisionByZero: return fmt::format("'{}' divides by zero", text);
    case Failure::Overflow: return fmt::format("'{}' overflows 64 bits", text);
    case Failure::Missing:
      if (!node.type->absence.empty())
        return fmt::format("'{}' is {}, and its value is needed", text, node.type->absence);
      return fmt::format("'{}' has no value, and one is needed", text);
    case Failure::Vacant: return fmt::format("'{}' is not in the multiset; it may have been removed", text);
    case Failure::Removed: return fmt::format("'{}' no longer exists: it was removed before it could be used", text);
    case Failure::StateChanged: return "a guard or property changed the state";
    case Failure::NotAMember: return fmt::format("'{}' is not of the type {}", text, to_string(*node.type));
    case Failure::NoValues: return fmt::format("'{}' has no values to choose from", text);
    case Failure::Assertion:
      if (node.op == ir::Op::Assume || node.number != ir::BrokenClaim) return node.text;
      return "assertion failed: " + (node.text.empty() ? node[0].span.quote() : node.text);
    case Failure::NoResult: return fmt::format("'{}' ends without its result", node.text);
    case Failure::EndlessWhile:
      return fmt::format("'{}' runs past {} rounds", text, with_commas(ir::limits::while_rounds));
    case Failure::ZeroStep: return "the step of this loop is 0";
    case Failure::TooDeep: return fmt::format("the recursion in '{}' goes too deep", text);
    case Failure::TooManyOutcomes:
      return fmt::format("with '{}' this step has more outcomes than the limit of {}; choose in several steps", text,
                         with_commas(ir::limits::open_ended_outcomes));
    case Failure::Stopped: break;
  }
  return "stopped";
}

}  // namespace

const Word* const* Columns::start(StateBatch states, size_t words) {
  states_ = states;
  height_ = (states.count + lane_count - 1) / lane_count * lane_count;
  table_.resize(words);
  std::ranges::fill(table_, nullptr);
  if (cells_.size() < (words * height_) + lane_count) cells_.resize((words * height_) + lane_count);
  return table_.data();
}

void Columns::fill(size_t word) {
  const size_t words = table_.size();
  // Columns are aligned, so that no vector lies across two cache lines.
  const size_t lead = -reinterpret_cast<uintptr_t>(cells_.data()) / sizeof(Word) % lane_count;
  Word* column = &cells_[lead + (word * height_)];
  const Word* cell = states_.words + word;
  for (uint32_t i = 0, count = states_.count; i < count; ++i) column[i] = cell[i * words];
  // What is left there from another batch need not be a value of its type, and might index outside an array.
  std::fill(column + states_.count, column + height_, cell[0]);
  table_[word] = column;
}

void fill_column(Runtime* runtime, uint64_t word) { runtime->column_maker->fill(word); }

void record_fault(Runtime* runtime, uint64_t source, uint64_t step) {
  runtime->stack_bytes = 0;
  const uint64_t discarded = std::exchange(runtime->discarded, 0);
  const TransitionSource origin{static_cast<uint32_t>(source), static_cast<StepId>(step)};
  if (discarded == 0) runtime->faults->push_back(origin);
  if (discarded < cut_by_assumption) return;
  runtime->cuts->push_back({origin, static_cast<uint32_t>(discarded - cut_by_assumption)});
  runtime->moved[source] = 1;
}

void describe_failure(Runtime* runtime, const ir::Node* node, uint64_t failure, int64_t value) {
  if (runtime->fault == nullptr) return;
  *runtime->fault = {.message = message_for(*node, static_cast<Failure>(failure), value),
                     .where = node->span.location(),
                     .is_cut = node->op == ir::Op::Assume};
}

void record_mark(Runtime* runtime, uint64_t goal) {
  if (runtime->marked_goals != nullptr) runtime->marked_goals->push_back(static_cast<uint32_t>(goal));
}

void record_note(Runtime* runtime, const ir::Node* note, const Word* value) {
  const std::string shown = to_string(unpack(*(*note)[0].type, value));
  const std::string sentence = fmt::format("{} is {}", note->text, shown);
  if (shown != note->text && std::ranges::count(*runtime->notes, sentence) == 0) runtime->notes->push_back(sentence);
}

void record_choice(Runtime* runtime, const ir::Node* chosen, const Word* value) {
  if (runtime->chosen != nullptr) runtime->chosen->emplace_back(chosen->text, unpack(*(*chosen)[0].type, value));
}

void sort_multiset(Word* words, uint64_t offset, const ir::Type* type) { ir::sort_multiset(words, offset, *type); }

}  // namespace vervet::codegen
