#include "ir/fold.hpp"

#include <algorithm>

#include "ir/builder.hpp"
#include "ir/multiset.hpp"
#include "ir/value_order.hpp"
#include "ir/variant.hpp"

namespace vervet::ir {
namespace {

using Kind = Type::Kind;
using Packed = std::optional<std::vector<Word>>;

Packed scalar(const Type& type, std::optional<int64_t> value) {
  if (!value || !type.values.contains(*value)) return std::nullopt;
  return std::vector{static_cast<Word>(*value) - static_cast<Word>(type.bias())};
}

Packed truth(bool value) { return std::vector<Word>{value ? 1U : 0U}; }

Packed part_of(const Node& whole, uint64_t offset, const Type& type) {
  std::vector<Word> part(words_for(type.bits));
  copy_bits(part.data(), 0, whole.packed.data(), offset, type.bits);
  return part;
}

bool has_repeats(const Word* list, const Type& type) {
  for (uint64_t i = 1, at = type.header_bits(); i < type.length; ++i, at += type.stride()) {
    if (!type.order->is_less(list, at, list, at + type.stride())) return true;
  }
  return false;
}

Packed fold_variant(const Node& node) {
  const Type& type = *node.type;
  const Type& payload = *type.parts[static_cast<size_t>(node.number)];
  std::vector<Word> whole(words_for(type.bits));
  whole[0] = static_cast<Word>(node.number);
  for (size_t i = 0; i < node.args.size(); ++i)
    copy_bits(whole.data(), type.header_bits() + payload.offsets[i], packed_form(node[i]).data(), 0,
              node[i].type->bits);
  return whole;
}

Packed fold_member_test(const Node& node) {
  const Tag tag = tag_of(*node[0].type, static_cast<size_t>(node.number));
  return truth(get_bits(node[0].packed.data(), 0, tag.bits) == tag.value);
}

Packed fold_make(const Node& node) {
  const Type& type = *node.type;
  std::vector<Word> whole(words_for(type.bits));
  if (type.is(Kind::List)) whole[0] = node.args.size();
  for (size_t i = 0; i < node.args.size(); ++i) {
    const std::vector<Word> part = packed_form(node[i]);
    if (type.is(Kind::Set)) {
      if (!type.element->packs_as_rank()) return std::nullopt;
      set_bits(whole.data(), part[0], 1, 1);
    } else {
      const uint64_t offset = type.is(Kind::Record) ? type.offsets[i] : type.header_bits() + (i * type.stride());
      copy_bits(whole.data(), offset, part.data(), 0, node[i].type->bits);
    }
  }
  if (!type.is_sorted()) return whole;
  sort_multiset(whole.data(), 0, type);
  return type.is_bag() || !has_repeats(whole.data(), type) ? Packed(whole) : std::nullopt;
}

Packed fold_convert(const Type& to, const Node& value) {
  if (to.is(Kind::Integer) && value.type->is(Kind::Integer)) return scalar(to, value.number);
  const bool is_empty = value.type->is_unordered() && value.type->most_elements() == 0;
  if (is_empty && to.is_sorted()) return std::vector<Word>{};
  if (to.is_dense_optional() && to.element == value.type) return std::vector{packed_form(value)[0] + 1};
  return std::nullopt;
}

Packed fold_comparison(Op op, const Node& left, const Node& right) {
  if (!left.type->is_scalar() || !right.type->is_scalar()) return std::nullopt;
  if (left.number == right.number) return truth(op == Op::Equal || op == Op::LessEqual || op == Op::GreaterEqual);
  if (left.number < right.number) return truth(op == Op::NotEqual || op == Op::Less || op == Op::LessEqual);
  return truth(op == Op::NotEqual || op == Op::Greater || op == Op::GreaterEqual);
}

Packed fold_index(const Node& node) {
  const Type& array = *node[0].type;
  const Packed rank = array.is(Kind::Array) ? scalar(*array.index, node[1].number) : std::nullopt;
  return rank ? part_of(node[0], (*rank)[0] * array.stride(), *node.type) : std::nullopt;
}

}  // namespace

Packed fold(const Node& node) {
  if (node.type == nullptr || !std::ranges::all_of(node.args, &Node::is_literal)) return std::nullopt;
  if (is_arithmetic(node.op)) return scalar(*node.type, calculate(node.op, node[0].number, node[1].number));
  if (is_comparison(node.op)) return fold_comparison(node.op, node[0], node[1]);
  const auto is_true = [](const Node* operand) { return operand->number != 0; };
  if (node.op == Op::Not) return truth(node[0].number == 0);
  if (node.op == Op::And) return truth(std::ranges::all_of(node.args, is_true));
  if (node.op == Op::Or) return truth(std::ranges::any_of(node.args, is_true));
  if (node.op == Op::Convert) return fold_convert(*node.type, node[0]);
  if (node.op == Op::Make) return node.type->is(Kind::Variant) ? fold_variant(node) : fold_make(node);
  if (node.op == Op::IsMember && node[0].type->required()->is(Kind::Variant)) return fold_member_test(node);
  if (node.op == Op::Index) return fold_index(node);
  if (node.op == Op::Field)
    return part_of(node[0], node[0].type->offsets[static_cast<size_t>(node.number)], *node.type);
  return std::nullopt;
}

}  // namespace vervet::ir
