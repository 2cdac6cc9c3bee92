#include "system/collection_change.hpp"

#include <algorithm>
#include <map>

namespace vervet {
namespace {

std::vector<const Value*> surplus_of(const Value& more, const Value& fewer) {
  std::map<std::string, int64_t> copies;
  for (const Value& item : fewer.items) ++copies[to_string(item)];
  std::vector<const Value*> surplus;
  for (const Value& item : more.items) {
    if (--copies[to_string(item)] < 0) surplus.push_back(&item);
  }
  return surplus;
}

}  // namespace

CollectionChange change_between(const Value& before, const Value& after) {
  if (after.kind != Value::Kind::List) return {surplus_of(before, after), surplus_of(after, before)};
  CollectionChange change;
  auto kept = before.items.begin();
  while (std::mismatch(kept, before.items.end(), after.items.begin(), after.items.end()).first != before.items.end())
    change.lost.push_back(&*kept++);
  for (auto item = after.items.begin() + (before.items.end() - kept); item != after.items.end(); ++item)
    change.gained.push_back(&*item);
  return change;
}

}  // namespace vervet
