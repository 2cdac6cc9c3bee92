-- expect: --deadlock off => result=holds states=2
type Node: scalarset(2); Who: union {enum {Nobody}, Node};
var a, b: 0..3; wide: -5..9; p, q: Node; w: Who;
function same(v: Node): Node; begin return v; end;
procedure take(v: 0..3); begin assert isundefined(v); end;
startstate a := 1; wide := 2; end;
rule !isundefined(a) ==>
  a := b; p := same(q); wide := b; take(b); take(UNDEFINED); b := Undefined;
  assert isundefined(a) & isundefined(wide) & p = q & w = p & w != Nobody;
  assert forall n: Node do p != n end;
end;
