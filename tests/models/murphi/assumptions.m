-- A rule that leaves the assumed states counts as fired, and is no deadlock. One cut short by a statement does not.
-- expect: result=holds states=2 transitions=2
var x: 0..9;
ruleset first := 0 to 4 by 2 do startstate x := first; end; end;
rule x := x + 1; end;
rule x := 7; assume false; end;
assume x < 2;
