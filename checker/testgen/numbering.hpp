// Numbers keys 0, 1, 2, … in the order in which it first sees them.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>

namespace vervet::testgen {

template <class Key>
class Numbering {
 public:
  uint32_t operator()(const Key& key) { return numbers_.try_emplace(key, size()).first->second; }
  uint32_t size() const { return static_cast<uint32_t>(numbers_.size()); }

 private:
  boost::unordered_flat_map<Key, uint32_t> numbers_;
};

}  // namespace vervet::testgen
