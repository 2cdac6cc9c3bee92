-- Bags of up to two of the three bags that hold two values.
-- expect: --deadlock off => result=holds states=10
type Bag: multiset [2] of boolean;
var bags: multiset [2] of Bag;
startstate end;
ruleset a: boolean; b: boolean do
  rule multisetcount(i: bags, true) < 2 ==>
  var bag: Bag;
  begin multisetadd(a, bag); multisetadd(b, bag); multisetadd(bag, bags); end;
end;
