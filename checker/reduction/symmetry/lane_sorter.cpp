#include "reduction/symmetry/lane_sorter.hpp"

#include <algorithm>

#include "reduction/symmetry/lanes.hpp"

namespace vervet::symmetry {
namespace {

constexpr uint32_t bits_per_column = LanePlan::column_bits;

/// A collision only leaves a state unsettled.
Lanes mix(Lanes value) {
  value = value * 0x9E3B;
  return value ^ (value >> 7);
}

Lanes hash_of(LanePlan::Piece piece, Lanes value) { return mix(mix(value + piece.salt)); }

void exchange_where(Lanes condition, Lanes& a, Lanes& b) {
  const Lanes difference = (a ^ b) & condition;
  a ^= difference;
  b ^= difference;
}

class LaneSorter final : public Canonicaliser {
 public:
  LaneSorter(const Layout& layout, LanePlan plan, std::unique_ptr<Canonicaliser> fallback)
      : layout_(layout),
        plan_(std::move(plan)),
        fallback_(std::move(fallback)),
        columns_((layout.words * 64 / bits_per_column) + 1),
        points_(layout.group.no_point()),
        last_states_(Lanes::count * layout.words) {}

  void canonicalise(Word* states, size_t count) override {
    const size_t words = layout_.words;
    for (; count >= Lanes::count; count -= Lanes::count, states += Lanes::count * words) sort(states, Lanes::count);
    if (count == 0) return;
    std::copy_n(states, count * words, last_states_.begin());
    sort(last_states_.data(), count);
    std::copy_n(last_states_.begin(), count * words, states);
  }

 private:
  struct Point {
    Lanes colour;
    Lanes next_colour;
    Lanes place;
    Lanes is_pointed_to;
  };
  /// A pointer that holds a point in some state. Where it is not in use, its code matches no target.
  struct Link {
    Lanes code;
    const LanePlan::Pointer* pointer;
  };
  /// A fact that is in use in some state. The hash covers all its fields but its links.
  struct Reading {
    Lanes is_open;
    Lanes hash;
    std::span<const uint32_t> owners;
    size_t links;
  };

  /// There is a state for each lane, but only `count` of them matter.
  [[gnu::flatten]] void sort(Word* states, size_t count) {
    const size_t words = layout_.words;
    for (size_t word = 0; word < words; ++word) Lanes::from_words(states + word, words, &columns_[4 * word]);
    read_facts();
    std::ranges::fill(points_, Point{.colour = 0x5A17});
    spread_colours();
    if (plan_.has_links) spread_colours();
    const Lanes has_moved = find_places();
    permute_pointers();
    move_to_places();
    const Lanes is_unsettled = find_unsettled();

    for (size_t word = 0; word < words; ++word) Lanes::to_words(&columns_[4 * word], states + word, words);
    if (layout_.multisets.empty() && !is_unsettled.any()) return;
    for (size_t lane = 0; lane < count; ++lane, states += words) {
      if (has_moved[lane] != 0) layout_.sort_multisets(states);
      if (is_unsettled[lane] != 0) fallback_->canonicalise(states, 1);
    }
  }

  Lanes read(LanePlan::Piece piece) const {
    const Lanes* column = &columns_[piece.offset / bits_per_column];
    const uint32_t shift = piece.offset % bits_per_column;
    return ((column[0] >> shift) | (column[1] << 1 << (bits_per_column - 1 - shift))) & piece.mask;
  }

  void flip(LanePlan::Piece piece, Lanes bits) {
    Lanes* column = &columns_[piece.offset / bits_per_column];
    const uint32_t shift = piece.offset % bits_per_column;
    column[0] ^= bits << shift;
    column[1] ^= bits >> 1 >> (bits_per_column - 1 - shift);
  }

  void read_facts() {
    readings_.clear();
    links_.clear();
    for (const LanePlan::Fact& fact : plan_.facts) {
      Lanes is_closed = fact.least > 0 ? less(read(fact.gate), fact.least) : 0;
      for (const LanePlan::Tag tag : fact.tags) is_closed |= ~equal(read(tag.piece), tag.member);
      if (!(~is_closed).any()) continue;
      const size_t earlier_links = links_.size();
      Lanes hash;
      for (const LanePlan::Piece piece : fact.plains) hash += hash_of(piece, read(piece));
      for (const LanePlan::Pointer& pointer : fact.pointers) {
        const Lanes code = read(pointer.piece) | is_closed;
        if ((~less(code, pointer.targets[0].code)).any()) {
          links_.push_back({code, &pointer});
        } else {
          hash += hash_of(pointer.piece, code);
        }
      }
      readings_.push_back({~is_closed, hash, fact.owners, links_.size() - earlier_links});
    }
  }

  /// Colours each point by every fact that mentions it, and by the colours of that fact's other points.
  void spread_colours() {
    Point* points = points_.data();
    std::span<const Link> links(links_.data(), 0);
    for (const Reading& reading : readings_) {
      links = {links.data() + links.size(), reading.links};
      Lanes hash = reading.hash;
      for (const auto& [code, pointer] : links) {
        Lanes seen = code;
        for (const auto [own_code, point] : pointer->targets)
          seen ^= equal(code, own_code) & (points[point].colour ^ own_code);
        hash += hash_of(pointer->piece, seen);
      }
      for (const uint32_t owner : reading.owners) hash = mix(hash + points[owner].colour);
      for (const auto& [code, pointer] : links) {
        const Lanes told = mix(hash ^ pointer->piece.salt);
        for (const auto [own_code, point] : pointer->targets) points[point].next_colour += equal(code, own_code) & told;
      }
      for (const uint32_t owner : reading.owners) {
        hash = mix(hash + 1);
        points[owner].next_colour += hash & reading.is_open;
      }
    }
    for (Point& point : points_) point.colour = point.next_colour;
  }

  /// Points that tie keep their order. Returns the lanes in which some point moves.
  Lanes find_places() {
    Lanes has_moved{};
    for (const Range points : layout_.group.point_ranges()) {
      for (uint32_t first = points.begin; first < points.end; ++first) {
        const Lanes colour = points_[first].colour;
        Lanes place = points_[first].place + points.begin;
        for (uint32_t second = first + 1; second < points.end; ++second) {
          const Lanes overtakes = less(points_[second].colour, colour);
          place -= overtakes;
          points_[second].place -= ~overtakes;
        }
        points_[first].place = place;
        has_moved |= place ^ first;
      }
    }
    return has_moved;
  }

  void permute_pointers() {
    Point* points = points_.data();
    for (const auto& [code, pointer] : links_) {
      Lanes permuted = code;
      for (const auto [own_code, point] : pointer->targets) {
        const Lanes holds_it = equal(code, own_code);
        permuted += holds_it & (points[point].place - point);
        points[point].is_pointed_to |= holds_it;
      }
      flip(pointer->piece, code ^ permuted);
    }
  }

  Lanes difference(const LanePlan::Exchange& exchange) const {
    return (columns_[exchange.low] ^ (columns_[exchange.high] >> exchange.shift)) & exchange.mask;
  }

  void move_to_places() {
    for (const LanePlan::Swap& swap : plan_.network) {
      Point& first = points_[swap.first];
      Point& second = points_[swap.second];
      const Lanes must_swap = less(second.place, first.place);
      if (!must_swap.any()) continue;
      exchange_where(must_swap, first.place, second.place);
      exchange_where(must_swap, first.colour, second.colour);
      exchange_where(must_swap, first.is_pointed_to, second.is_pointed_to);
      for (const LanePlan::Exchange exchange : swap.exchanges) {
        const Lanes bits = difference(exchange) & must_swap;
        columns_[exchange.low] ^= bits;
        columns_[exchange.high] ^= bits << exchange.shift;
      }
    }
  }

  Lanes find_unsettled() const {
    Lanes is_unsettled{};
    for (const LanePlan::Swap& swap : plan_.neighbours) {
      const Point& first = points_[swap.first];
      const Point& second = points_[swap.second];
      const Lanes ties = equal(first.colour, second.colour);
      if (!ties.any()) continue;
      Lanes differ = first.is_pointed_to | second.is_pointed_to;
      for (const LanePlan::Exchange& exchange : swap.exchanges) differ |= difference(exchange);
      is_unsettled |= differ & ties;
    }
    return is_unsettled;
  }

  const Layout& layout_;
  LanePlan plan_;
  std::unique_ptr<Canonicaliser> fallback_;
  std::vector<Lanes> columns_;
  std::vector<Point> points_;
  std::vector<Reading> readings_;
  std::vector<Link> links_;
  std::vector<Word> last_states_;
};

}  // namespace

std::unique_ptr<Canonicaliser> make_lane_sorter(const Layout& layout, LanePlan plan,
                                                std::unique_ptr<Canonicaliser> fallback) {
  return std::make_unique<LaneSorter>(layout, std::move(plan), std::move(fallback));
}

}  // namespace vervet::symmetry
