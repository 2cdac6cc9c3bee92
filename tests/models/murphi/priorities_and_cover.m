-- expect: result=holds states=2 transitions=2
var x: boolean;
startstate x := false; end;
rule 0 "set" !x ==> x := true; end;
rule 1 "clear" true ==> cover "was set" x; x := false; end;
