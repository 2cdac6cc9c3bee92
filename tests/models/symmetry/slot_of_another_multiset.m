-- The slot of one multiset picks an element of the other, which pairs them by their order.
-- expect: --deadlock off => symmetry=False paired=holds
type P: scalarset(2); Bag: multiset[2] of P;
var left, right: Bag; same: boolean;
startstate
  undefine left; undefine right; same := true;
  for p: P do multisetadd(p, left); multisetadd(p, right); end;
end;
choose i: left do rule "compare" same := left[i] = right[i]; end; end;
invariant "paired" same;
