-- Two bags of one element, three of two, and the empty one. Each of the three has two ordered pairs.
-- expect: --symmetry off => result=holds states=6 transitions=12
-- expect: result=holds states=4
type Node: scalarset(2);
var bag: multiset [2] of Node;
startstate end;
ruleset n: Node do rule multisetcount(i: bag, true) < 2 ==> multisetadd(n, bag); end; end;
choose i: bag do choose j: bag do
  rule i != j ==> multisetremove(i, bag); multisetremove(j, bag); end;
end; end;
