-- `clear` gives the lowest value, so the two variables never differ.
-- expect: --deadlock off => symmetry=False result=holds states=4
type P: scalarset(3);
var a, b: P;
startstate undefine a; undefine b; end;
rule "a" clear a; end;
rule "b" clear b; end;
invariant "same" isundefined(a) | isundefined(b) | a = b;
