// Finds where in a product a fair, accepted run can go round for ever. Strongly connected components come from the
// path-based search of Gabow (2000). One in which a strong promise is enabled and never kept loses the states that
// enable it, and what is left is searched again (Emerson and Lei, "Modalities for model checking", 1987).
#pragma once

#include "temporal/product.hpp"

namespace vervet::temporal {

class FairCycles {
 public:
  /// Searches among the nodes that are `in_play`, and whose phases are among `phases`.
  FairCycles(const Product& product, std::span<const uint32_t> phases, const std::function<bool(Node)>& in_play);

  bool any() const { return any_; }
  bool contains(Node node) const { return marks_.get(node) >= first_component; }
  /// A fair, accepted loop from such a node back to it.
  std::vector<Move> loop_from(Node entry, PathFinder& paths) const;

 private:
  // A node's mark is one of these two, or its place on the stack plus `first_place`, or its component's number.
  static constexpr uint32_t out_of_play = 0;
  static constexpr uint32_t unvisited = 1;
  static constexpr uint32_t first_place = 2;
  static constexpr uint32_t first_component = 1U << 31;

  struct Frame {
    Node node;
    Product::Cursor cursor;
  };
  struct Root {
    uint32_t mark;
    bool has_cycle;
  };
  /// What one promise comes to in a component.
  struct Tally {
    size_t nodes_enabling = 0;
    size_t last_node = 0;
    bool kept = false;
  };

  void trim(std::span<const uint32_t> phases);
  void search_from(Node root);
  void enter(Node node);
  void judge(std::span<const Node> component);

  const Product& product_;
  const Runs& runs_;
  NodeMap<uint32_t> marks_;
  BigVector<Frame> frames_;
  BigVector<Node> stack_;
  BigVector<Root> roots_;
  BigVector<Node> search_again_;
  std::vector<Tally> tallies_;
  uint32_t next_component_ = first_component;
  bool any_ = false;
};

}  // namespace vervet::temporal
