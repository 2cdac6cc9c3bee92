#include "reduction/symmetry/lane_plan.hpp"

#include <algorithm>

namespace vervet::symmetry {
namespace {

constexpr uint32_t column_bits = LanePlan::column_bits;

uint16_t to_16_bits(uint64_t number) { return static_cast<uint16_t>(number); }

/// The vector code visits every value of a pointer and every bit of a set, so it is slower where those are many.
bool suits_lanes(const Layout& layout) {
  constexpr uint32_t most_points = 32;
  constexpr size_t most_members = 128;
  constexpr size_t most_words = 256;
  const auto is_narrow = [](const Segment& segment) {
    return segment.kind == Segment::Kind::Plain || segment.kind == Segment::Kind::Members ||
           segment.field.mask <= INT16_MAX;
  };
  return !layout.has_nesting && !layout.has_moving_payloads && layout.group.no_point() <= most_points &&
         layout.members.size() <= most_members && layout.words <= most_words &&
         std::ranges::all_of(layout.pointers, is_narrow) && std::ranges::all_of(layout.others, is_narrow);
}

class LanePlanner {
 public:
  explicit LanePlanner(const Layout& layout) : layout_(layout) {}

  LanePlan run() && {
    for (const Segment& segment : layout_.plains) add_segment(segment, nullptr);
    for (const Segment& segment : layout_.pointers) add_segment(segment, nullptr);
    add_others({0, static_cast<uint32_t>(layout_.others.size())}, nullptr);
    for (auto& [key, fact] : facts_) {
      plan_.has_links |= fact.owners.size() + fact.pointers.size() > 1 &&
                         !(fact.owners.empty() && fact.least == 0 && fact.tags.empty());
      plan_.facts.push_back(std::move(fact));
    }
    for (const Range points : layout_.group.point_ranges()) {
      add_network(points);
      for (uint32_t point = points.begin + 1; point < points.end; ++point)
        plan_.neighbours.push_back(swap_of(point - 1, point));
    }
    return std::move(plan_);
  }

 private:
  using Terms = std::vector<Term>;

  void add_others(Range segments, const Segment* gate) {
    for (uint32_t next = segments.begin; next < segments.end;) {
      const Segment& segment = layout_.others[next++];
      if (!segment.is_gate()) {
        add_segment(segment, gate);
      } else if (segment.kind == Segment::Kind::Tag) {
        tags_.push_back(&segment);
        add_others({next, segment.table}, gate);
        tags_.pop_back();
        next = segment.table;
      } else {
        // What is not in use is zero, so the innermost gate is enough.
        add_others({next, segment.table}, &segment);
        next = segment.table;
      }
    }
  }

  Terms with(Terms terms, Range more) const {
    terms.insert(terms.end(), layout_.terms.begin() + more.begin, layout_.terms.begin() + more.end);
    return terms;
  }

  void add_segment(const Segment& segment, const Segment* gate) {
    const Terms terms = with({}, segment.terms);
    const auto [offset, mask] = segment.field;
    if (segment.kind == Segment::Kind::Pointer) {
      LanePlan::Pointer pointer{moving_piece({offset, mask}, segment.salt, terms)};
      for (uint32_t code = 0; code < segment.threshold; ++code) {
        const uint32_t point = layout_.targets[segment.table + code];
        if (point != layout_.group.no_point()) pointer.targets.push_back({to_16_bits(code), to_16_bits(point)});
      }
      fact_for(terms, gate).pointers.push_back(std::move(pointer));
    } else if (segment.kind == Segment::Kind::Members) {
      for (uint32_t bit = 0; bit < bits_for(mask); ++bit) {
        const Member& member = layout_.members[segment.table + segment.threshold + bit];
        const Terms all = with(terms, member.terms);
        fact_for(all, gate).plains.push_back(moving_piece({offset + bit, 1}, segment.salt + member.salt, all));
      }
    } else {
      for (uint32_t done = 0; done < bits_for(mask); done += column_bits)
        fact_for(terms, gate).plains.push_back(moving_piece({offset + done, mask >> done}, segment.salt + done, terms));
    }
  }

  LanePlan::Piece moving_piece(BitField field, uint64_t salt, const Terms& terms) {
    return moving_
        .emplace_back(LanePlan::Piece{field.offset, to_16_bits(field.mask), to_16_bits(scramble(salt))}, terms)
        .first;
  }

  LanePlan::Fact& fact_for(const Terms& terms, const Segment* gate) {
    std::vector<uint32_t> owners;
    for (const Term& term : terms) owners.push_back(term.point);
    LanePlan::Fact& fact = facts_[{gate, tags_, owners}];
    for (const Segment* tag : std::span(tags_).subspan(fact.tags.size()))
      fact.tags.push_back({{tag->field.offset, to_16_bits(tag->field.mask)}, to_16_bits(tag->threshold)});
    fact.owners = std::move(owners);
    if (gate != nullptr) {
      fact.gate = {gate->field.offset, to_16_bits(gate->field.mask)};
      fact.least = to_16_bits(gate->threshold + 1);
    }
    return fact;
  }

  /// Batcher's merge exchange (Knuth, The Art of Computer Programming, algorithm 5.2.2M).
  void add_network(Range points) {
    const uint32_t top = std::bit_ceil(points.size()) / 2;
    for (uint32_t p = top; p > 0; p /= 2) {
      for (uint32_t q = top, r = 0, distance = p; distance > 0; distance = q - p, q /= 2, r = p) {
        for (uint32_t i = 0; i + distance < points.size(); ++i) {
          if ((i & p) == r) plan_.network.push_back(swap_of(points.begin + i, points.begin + i + distance));
        }
      }
    }
  }

  LanePlan::Swap swap_of(uint32_t first, uint32_t second) const {
    std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> masks;
    for (const auto& [piece, terms] : moving_) {
      int64_t distance = 0;
      for (const Term& term : terms) {
        if (term.point == first) distance += int64_t{second - first} * term.stride;
        if (term.point == second) distance -= int64_t{second - first} * term.stride;
      }
      for (uint32_t bits = piece.mask; distance > 0 && bits != 0; bits &= bits - 1) {
        uint32_t low = piece.offset + static_cast<uint32_t>(std::countr_zero(bits));
        uint32_t high = low + static_cast<uint32_t>(distance);
        if (low % column_bits > high % column_bits) std::swap(low, high);
        masks[{low / column_bits, high / column_bits, (high - low) % column_bits}] |= 1U << (low % column_bits);
      }
    }
    LanePlan::Swap swap{first, second};
    for (const auto& [key, mask] : masks) {
      const auto [low, high, shift] = key;
      swap.exchanges.push_back({low, high, to_16_bits(shift), to_16_bits(mask)});
    }
    return swap;
  }

  const Layout& layout_;
  LanePlan plan_;
  /// The tags of the payloads that the current segment lies in.
  std::vector<const Segment*> tags_;
  std::map<std::tuple<const Segment*, std::vector<const Segment*>, std::vector<uint32_t>>, LanePlan::Fact> facts_;
  std::vector<std::pair<LanePlan::Piece, Terms>> moving_;
};

}  // namespace

std::optional<LanePlan> plan_lanes(const Layout& layout) {
  return suits_lanes(layout) ? std::optional(LanePlanner(layout).run()) : std::nullopt;
}

}  // namespace vervet::symmetry
