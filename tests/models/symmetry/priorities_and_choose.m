-- expect: symmetry=True result=holds states=6
-- expect: --symmetry off => result=holds states=14
type P: scalarset(3);
var net: multiset[2] of P; draining: boolean;
startstate undefine net; draining := false; end;
ruleset p: P do
  rule 2 "send" multisetcount(i: net, true) < 2 ==> multisetadd(p, net); draining := multisetcount(i: net, true) = 2; end;
end;
choose i: net do
  rule 1 "take" draining ==> multisetremove(i, net); end;
end;
