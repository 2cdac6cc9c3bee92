-- expect: result=holds states=4 transitions=4
var x: 0..9;
startstate x := 0; end;
ruleset i: 0..1 do rule "first" x = i ==> x := x + 1; end; end;
rule 5 "second" 2 >= x ==> x := 9; end;
rule 7 begin x := 0; end;
