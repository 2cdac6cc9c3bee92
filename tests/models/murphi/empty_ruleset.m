-- A property in a ruleset without values checks nothing.
-- expect: safe=vacuous live=vacuous
-- expect: -D N=1 => result=holds
const N: 0;
var x: 0..3;
startstate x := 0; end;
rule x := (x + 1) % 4; end;
ruleset i := 1 to N do
  invariant "safe" x < i + 3;
  liveness "live" x = i;
end;
