-- expect: errors=violated@3 invariant=incomplete
-- expect: -D LIMIT=1 => errors=violated@2
-- says: step 2(Red)
-- says: too far
const LIMIT: 2;
var x: 0..9;
startstate "empty" x := 0; end;
rule "step" false ==> end;
ruleset colour: enum {Red} do rule "step" if x = LIMIT then error "too
far"; end; x := x + 1; end; end;
invariant "errors" true;
invariant true;
