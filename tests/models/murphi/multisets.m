-- Six bags of up to two values. `choose` fires for each element, duplicates included.
-- expect: result=holds states=6 transitions=15
var bag: multiset [2] of 0..1;
startstate undefine bag; end;
ruleset v: 0..1 do rule multisetcount(i: bag, true) < 2 ==> multisetadd(v, bag); end; end;
choose i: bag do alias held: bag[i] do
  rule multisetremove(i, bag); held := 1; end;
  invariant held >= 0;
end; end;
rule multisetcount(i: bag, bag[i] = 1) = 2 ==> multisetremovepred(i: bag, bag[i] = 1); end;
