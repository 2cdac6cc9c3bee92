-- expect: --symmetry off => result=holds states=4
-- expect: result=holds states=3
var on: array [scalarset(2)] of boolean;
startstate clear on; end;
ruleset i: scalarset(2) do rule on[i] := !on[i]; invariant !isundefined(on[i]); end; end;
assert forall i: scalarset(2) do on[i] | !on[i] end;
