#include "reduction/symmetry/layout.hpp"

#include <algorithm>

#include "ir/combinations.hpp"
#include "ir/multiset.hpp"
#include "ir/variant.hpp"
#include "support/hash.hpp"

namespace vervet::symmetry {
namespace {

using Kind = Type::Kind;

constexpr uint64_t widest_field = 56;

uint64_t derive(uint64_t salt, uint64_t part) { return scramble(scramble(salt + golden_ratio) + part) | 1; }

uint32_t narrow(uint64_t number) { return static_cast<uint32_t>(number); }

class Flattener {
 public:
  explicit Flattener(Layout& layout) : layout_(layout), group_(layout.group) {}

  void add(const Type& type, uint64_t offset, uint64_t salt) {
    if (!group_.moves(type)) return add_plain(offset, type.bits, salt);
    if (type.is_scalar() || type.is_dense_optional()) return add_pointer(type, offset, salt);
    if (type.is(Kind::Set)) return add_set(type, offset, salt);
    if (type.is(Kind::Array)) return add_array(type, offset, salt);
    if (type.is(Kind::Multiset) || type.is_sorted()) return add_multiset(type, offset, salt);
    if (type.is(Kind::Variant)) return add_variant(type, offset, salt);
    if (type.is(Kind::Record)) {
      for (size_t i = 0; i < type.parts.size(); ++i) add(*type.parts[i], offset + type.offsets[i], derive(salt, i));
      return;
    }
    // What an optional or a list does not use is zero, and must not be taken for the first point.
    add_plain(offset, type.header_bits(), salt);
    for (uint64_t i = 0; i < (type.is(Kind::List) ? type.length : 1); ++i) {
      const size_t gate = open(Segment::Kind::Gate, offset, type.header_bits(), salt, i);
      add(*type.element, offset + type.header_bits() + (i * type.stride()), derive(salt, i));
      close(gate);
    }
  }

 private:
  Segment& add_segment(Segment::Kind kind, uint64_t offset, uint64_t width, uint64_t salt) {
    const Segment bare{.kind = kind};
    const bool is_simple = gates_ == 0 && around_.size() <= 1 && bare.is_single_value();
    std::vector<Segment>& simple = kind == Segment::Kind::Plain ? layout_.plains : layout_.pointers;
    std::vector<Segment>& segments = is_simple ? simple : layout_.others;
    if (!bare.is_gate()) set_bits(layout_.fixed.data(), offset, width, 0);
    if (!std::ranges::equal(around_, std::span(layout_.terms).last(last_terms_.size()))) last_terms_ = append(around_);
    if (&segments != &layout_.pointers) last_plain_ = nullptr;
    return segments.emplace_back(Segment{.field = {narrow(offset), low_bits(width)},
                                         .salt = salt,
                                         .terms = last_terms_,
                                         .owner = around_.empty() ? Term{group_.no_point()} : around_[0],
                                         .kind = kind});
  }

  Range append(std::span<const Term> terms) {
    layout_.terms.insert(layout_.terms.end(), terms.begin(), terms.end());
    last_terms_ = {};
    return {narrow(layout_.terms.size() - terms.size()), narrow(layout_.terms.size())};
  }

  void add_plain(uint64_t offset, uint64_t bits, uint64_t salt) {
    // Bits in a payload cannot be left fixed, because another member may keep a point in them.
    if (bits == 0 || (around_.empty() && slots_ == 0 && tags_.empty())) return;
    if (last_plain_ != nullptr && offset + bits - last_plain_->field.offset <= widest_field) {
      last_plain_->field.mask |= low_bits(bits) << (offset - last_plain_->field.offset);
      return set_bits(layout_.fixed.data(), offset, bits, 0);
    }
    for (uint64_t done = 0; done < bits; done += widest_field) {
      last_plain_ =
          &add_segment(Segment::Kind::Plain, offset + done, std::min(widest_field, bits - done), derive(salt, ~done));
    }
  }

  void add_pointer(const Type& type, uint64_t offset, uint64_t salt) {
    const auto [table, is_new] = target_tables_.emplace(&type, narrow(layout_.targets.size()));
    for (uint64_t rank = 0; is_new && rank < type.count; ++rank) layout_.targets.push_back(group_.point_at(type, rank));
    Segment& segment = add_segment(Segment::Kind::Pointer, offset, type.bits, salt);
    segment.table = table->second;
    segment.threshold = narrow(type.count);
  }

  void add_set(const Type& type, uint64_t offset, uint64_t salt) {
    layout_.has_nesting |= slots_ > 0;
    layout_.has_moving_payloads |= !tags_.empty();
    const auto [table, is_new] = member_tables_.emplace(&type, narrow(layout_.members.size()));
    for (uint64_t rank = 0; is_new && rank < type.bits; ++rank) {
      Description member;
      const uint64_t hash = describe({type.element, rank}, 1, member);
      layout_.members.push_back({hash, append(member.terms), member.is_irregular ? type.element : nullptr});
      layout_.has_nesting |= member.is_irregular;
    }
    for (uint64_t done = 0; done < type.bits; done += widest_field) {
      Segment& segment =
          add_segment(Segment::Kind::Members, offset + done, std::min(widest_field, type.bits - done), salt);
      segment.table = table->second;
      segment.threshold = narrow(done);
    }
  }

  struct Description {
    std::vector<Term> terms;
    bool is_irregular = false;
  };

  /// Lists the points in a value, and returns a hash of it that no permutation changes.
  uint64_t describe(Digit value, uint64_t role, Description& out) const {
    const Type& type = *value.type;
    const uint32_t point = type.is_scalar() ? group_.point_at(type, value.rank) : group_.no_point();
    if (point != group_.no_point()) {
      out.terms.push_back({point, narrow(value.weight), role});
      return scramble(role);
    }
    if (type.is_scalar() || !group_.moves(type)) return derive(role, value.rank);
    uint64_t hash = role;
    if (type.is(Kind::Set)) {
      out.is_irregular = true;
      for (uint64_t rank = 0; rank < type.bits; ++rank) {
        if ((value.rank >> rank & 1) != 0) hash += describe({type.element, rank}, derive(role, 0), out);
      }
      return scramble(hash);
    }
    if (type.is_sorted()) {
      out.is_irregular = true;
      for (const uint64_t rank : ir::combination_at(type, value.rank))
        hash += describe({type.element, rank}, derive(role, 0), out);
      return scramble(hash);
    }
    const bool index_moves = type.is(Kind::Array) && group_.moves(*type.index);
    out.is_irregular |= index_moves;
    uint64_t place = type.is(Kind::Variant) ? member_at_rank(type, value.rank) : 0;
    for (Digit digit : digits_of(type, value.rank)) {
      digit.weight *= value.weight;
      const uint64_t part = describe(digit, derive(role, index_moves ? 0 : place), out);
      hash += index_moves ? describe({type.index, place}, derive(role, part), out) : part;
      ++place;
    }
    return scramble(hash);
  }

  void add_array(const Type& type, uint64_t offset, uint64_t salt) {
    for (uint64_t i = 0; i < type.length; ++i, offset += type.stride()) {
      const uint32_t point = group_.point_at(*type.index, i);
      if (point == group_.no_point()) {
        add(*type.element, offset, derive(salt, i));
        continue;
      }
      layout_.has_nesting |= slots_ > 0;
      layout_.has_moving_payloads |= !tags_.empty();
      last_plain_ = nullptr;
      around_.push_back({point, narrow(type.stride()), derive(salt, type.length)});
      // A point's place in the array, minus its number, is the same for all points of its type.
      add(*type.element, offset, derive(~salt, i - point));
      around_.pop_back();
      last_plain_ = nullptr;
    }
  }

  void add_multiset(const Type& type, uint64_t offset, uint64_t salt) {
    if (type.is_sorted()) add_plain(offset, type.header_bits(), salt);
    layout_.has_nesting |= slots_++ > 0;
    // A sorted list's length says which slots are in use, and each slot of a multiset says so itself.
    const uint64_t header = type.header_bits();
    for (uint64_t i = 0; i < type.length; ++i) {
      const uint64_t slot = offset + (i * type.stride());
      const size_t gate = type.is_sorted() ? open(Segment::Kind::Slot, offset, header, salt, i)
                                           : open(Segment::Kind::Slot, slot, header, salt, 0);
      if (!type.is_sorted()) add_plain(slot, header, salt);
      add(*type.element, slot + header, derive(salt, 0));
      close(gate);
    }
    --slots_;
    layout_.multisets.push_back({&type, offset, tags_});
  }

  void add_variant(const Type& type, uint64_t offset, uint64_t salt) {
    add_plain(offset, type.header_bits(), salt);
    for (size_t member = 0; member < type.parts.size(); ++member) {
      if (type.parts[member]->parts.empty()) continue;
      const size_t gate = open(Segment::Kind::Tag, offset, type.header_bits(), salt, member);
      tags_.push_back({offset, type.header_bits(), member});
      add(*type.parts[member], offset + type.header_bits(), derive(salt, member));
      tags_.pop_back();
      close(gate);
    }
  }

  size_t open(Segment::Kind kind, uint64_t offset, uint64_t width, uint64_t salt, uint64_t threshold) {
    ++gates_;
    add_segment(kind, offset, width, salt).threshold = narrow(threshold);
    return layout_.others.size() - 1;
  }

  void close(size_t gate) {
    --gates_;
    layout_.others[gate].table = narrow(layout_.others.size());
    last_plain_ = nullptr;
  }

  Layout& layout_;
  const Group& group_;
  std::vector<Term> around_;
  Range last_terms_;
  unsigned gates_ = 0;
  unsigned slots_ = 0;
  /// The tags of the enums in whose payloads the current value lies.
  std::vector<ir::TagTest> tags_;
  /// A segment that the next plain bits may join, even across a pointer.
  Segment* last_plain_ = nullptr;
  std::map<const Type*, uint32_t> target_tables_;
  std::map<const Type*, uint32_t> member_tables_;
};

void add_bits(Word* words, uint64_t offset, Word bits) {
  words[offset / 64] |= bits << (offset % 64);
  words[(offset / 64) + 1] |= (bits >> 1) >> (63 - (offset % 64));
}

}  // namespace

Layout::Layout(Group permutations, std::span<const Part> parts, uint64_t bits)
    : group(std::move(permutations)), words(words_for(bits)), fixed(words, ~Word{0}) {
  Flattener flattener(*this);
  for (size_t i = 0; i < parts.size(); ++i) flattener.add(*parts[i].type, parts[i].offset, derive(0, i));
}

void Layout::permute(const Word* __restrict from, const Permutation& permutation, Word* __restrict to) const {
  const auto shift = [shifts = permutation.data()](uint32_t point) { return static_cast<uint64_t>(shifts[point]); };
  const auto moved = [&](uint64_t offset, Range list) {
    for (uint32_t i = list.begin; i < list.end; ++i) offset += shift(terms[i].point) * terms[i].stride;
    return offset;
  };
  for (size_t i = 0; i < words; ++i) to[i] = from[i] & fixed[i];
  for (const Segment& segment : plains)
    add_bits(to, segment.field.offset + (shift(segment.owner.point) * segment.owner.stride), segment.field.in(from));
  for (const Segment& segment : pointers) {
    const Word code = segment.field.in(from);
    add_bits(to, segment.field.offset + (shift(segment.owner.point) * segment.owner.stride),
             code + shift(targets[segment.table + code]));
  }
  for (size_t next = 0; next < others.size();) {
    const Segment& segment = others[next++];
    Word bits = segment.field.in(from);
    if (segment.is_gate()) {
      if (!segment.is_open(bits)) next = segment.table;
      continue;
    }
    const uint64_t offset = moved(segment.field.offset, segment.terms);
    if (segment.kind != Segment::Kind::Members) {
      add_bits(to, offset, segment.kind == Segment::Kind::Plain ? bits : bits + shift(targets[segment.table + bits]));
      continue;
    }
    for (; bits != 0; bits &= bits - 1) {
      const uint64_t rank = segment.threshold + static_cast<uint64_t>(std::countr_zero(bits));
      const Member& member = members[segment.table + rank];
      const uint64_t bit = offset - segment.threshold +
                           (member.irregular != nullptr ? group.permute(*member.irregular, rank, permutation)
                                                        : moved(rank, member.terms));
      to[bit / 64] |= Word{1} << (bit % 64);
    }
  }
  sort_multisets(to);
}

void Layout::sort_multisets(Word* state) const {
  for (const auto& [type, offset, only_if] : multisets) {
    const bool has_two = type->length > 1 && (type->is_sorted() ? get_bits(state, offset, type->header_bits()) > 1
                                                                : get_bits(state, offset + type->stride(), 1) != 0);
    if (has_two && std::ranges::all_of(only_if, [&](const ir::TagTest& tag) { return tag.passes(state, 0); }))
      ir::sort_multiset(state, offset, *type);
  }
}

}  // namespace vervet::symmetry
