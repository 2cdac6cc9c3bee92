-- expect: errors=violated@1
-- says: 'b' is undefined, and its value is needed
-- says: b = undefined
var a, b: enum {On, Off};
startstate a := On; end;
rule a = b ==> a := Off; end;
