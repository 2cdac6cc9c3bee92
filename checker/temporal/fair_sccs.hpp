// The emptiness check: it finds the strongly connected components (SCCs) of a product in which a fair, accepted run can
// go round for ever. SCCs come from the path-based search of Gabow (2000). Where a strong fairness constraint is
// enabled in an SCC and never taken in it, the states that enable it are removed and the rest is searched again
// (Emerson and Lei, "Modalities for model checking", 1987).
#pragma once

#include "temporal/product.hpp"

namespace vervet::temporal {

class FairSccs {
 public:
  /// Searches among the product states that are `included` and have one of these automaton states. Several
  /// threads may call `included`.
  FairSccs(const Product& product, std::span<const uint32_t> automaton_states,
           const std::function<bool(ProductState)>& included);

  bool any() const { return any_; }
  bool contains(ProductState node) const { return numbers_.get(node) >= first_scc; }
  bool share_an_scc(ProductState a, ProductState b) const { return numbers_.get(a) == numbers_.get(b); }

 private:
  // A state's number is `excluded` or `unvisited`, or its place on the stack plus `first_place`, or that of its fair
  // SCC.
  static constexpr uint32_t excluded = 0;
  static constexpr uint32_t unvisited = 1;
  static constexpr uint32_t first_place = 2;
  static constexpr uint32_t first_scc = 1U << 31;

  struct Frame {
    ProductState node;
    Product::Cursor cursor;
  };
  struct Root {
    uint32_t number;
    bool has_cycle;
  };
  /// How one fairness constraint fares in the SCC that is being judged.
  struct Tally {
    size_t nodes_enabling = 0;
    size_t last_node = 0;
    bool taken = false;
  };

  void trim(std::span<const uint32_t> automaton_states, const std::function<bool(ProductState)>& included);
  uint32_t number_now(ProductState node) const;
  void search_from(ProductState root);
  void enter(ProductState node);
  void judge(std::span<const ProductState> scc);
  void keep_for_next_round(std::span<const ProductState> scc);
  bool is_broken(uint32_t constraint) const { return kripke_.is_strong(constraint) && !tallies_[constraint].taken; }

  const Product& product_;
  const FairKripkeStructure& kripke_;
  ProductMap<uint32_t> numbers_;
  BigVector<Frame> frames_;
  BigVector<ProductState> stack_;
  BigVector<Root> roots_;
  BigVector<ProductState> search_again_;
  std::vector<Tally> tallies_;
  uint32_t next_scc_ = first_scc;
  unsigned round_ = 0;
  bool any_ = false;
};

}  // namespace vervet::temporal
