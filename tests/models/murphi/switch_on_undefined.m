-- expect: result=holds states=2
-- expect: -D ON_ENUM=true => errors=violated@1
const ON_ENUM: false;
type Node: scalarset(2); Home: enum {Directory};
var owner: union {Node, Home}; home: Home; b: boolean;
startstate b := false; end;
rule switch owner case Directory: error "matched"; else b := !b; end; end;
rule ON_ENUM ==> switch home case Directory: else end; end;
