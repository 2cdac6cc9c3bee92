#include "native/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "ir/limits.hpp"
#include "ir/unpack.hpp"

namespace vervet::native {
namespace {

std::string message_for(const ir::Node& node, Failure failure, int64_t value) {
  const std::string text = node.span.quote();
  switch (failure) {
    case Failure::OutOfRange:
      if (!node.type->is_scalar())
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
    case Failure::NotAMember: return fmt::format("'{}' is not of the type {}", text, to_string(*node.type));
    case Failure::NoValues: return fmt::format("'{}' has no values to choose from", text);
    case Failure::Assertion:
      if (node.number != ir::BrokenClaim) return node.text;
      return "assertion failed: " + (node.text.empty() ? node[0].span.quote() : node.text);
    case Failure::NoResult: return fmt::format("'{}' ends without its result", node.text);
    case Failure::EndlessWhile:
      return fmt::format("'{}' runs past {} rounds", text, with_commas(ir::limits::while_rounds));
    case Failure::ZeroStep: return "the step of this loop is 0";
    case Failure::TooDeep: return fmt::format("the recursion in '{}' goes too deep", text);
    case Failure::Stopped: break;
  }
  return "stopped";
}

}  // namespace

void record_fault(Runtime* runtime, uint64_t source, uint64_t step) {
  runtime->stack_bytes = 0;
  const uint64_t discarded = std::exchange(runtime->discarded, 0);
  if (discarded == discarded_but_counted) {
    ++runtime->fired_in_vain;
    runtime->moved[source] = 1;
  }
  if (discarded != 0) return;
  runtime->faults->push_back({static_cast<uint32_t>(source), static_cast<StepId>(step)});
}

void describe_failure(Runtime* runtime, const ir::Node* node, uint64_t failure, int64_t value) {
  if (runtime->fault == nullptr) return;
  *runtime->fault = {message_for(*node, static_cast<Failure>(failure), value), node->span.location(),
                     node->op == ir::Op::Assert && node->number == ir::AtBound};
}

void record_note(Runtime* runtime, const ir::Node* note, const Word* value) {
  const std::string shown = to_string(unpack(*(*note)[0].type, value));
  const std::string sentence = fmt::format("{} is {}", note->text, shown);
  if (shown != note->text && std::ranges::count(*runtime->notes, sentence) == 0) runtime->notes->push_back(sentence);
}

void sort_multiset(Word* words, uint64_t offset, const ir::Type* type) {
  const uint64_t stride = type->stride();
  const auto belongs_before = [&](uint64_t a, uint64_t b) {
    for (uint64_t done = 0; done < stride; done += 64) {
      const uint64_t width = std::min<uint64_t>(64, stride - done);
      const Word x = get_bits(words, a + done, width);
      const Word y = get_bits(words, b + done, width);
      if (x != y) return x > y;
    }
    return false;
  };
  // An alias may have been assigned to after its element was removed.
  for (uint64_t slot = offset; slot < offset + type->bits; slot += stride) {
    if (get_bits(words, slot, 1) != 0) continue;
    for (uint64_t done = 0; done < stride; done += 64)
      set_bits(words, slot + done, std::min<uint64_t>(64, stride - done), 0);
  }
  // Insertion sort, because a step leaves few slots out of order. Free slots, being zero, go last.
  for (uint64_t next = 1; next < type->length; ++next) {
    for (uint64_t at = offset + (next * stride); at > offset && belongs_before(at, at - stride); at -= stride) {
      for (uint64_t done = 0; done < stride; done += 64) {
        const uint64_t width = std::min<uint64_t>(64, stride - done);
        const Word moved = get_bits(words, at + done, width);
        set_bits(words, at + done, width, get_bits(words, at - stride + done, width));
        set_bits(words, at - stride + done, width, moved);
      }
    }
  }
}

}  // namespace vervet::native
