-- expect: result=holds states=2
type union: 0..1; multiset: record choose: union; end;
var assume, liveness, undefined: Boolean; boolean: multiset;
procedure cover(v: union); begin boolean.choose := v; end;
function ismember(v: union): BOOLEAN; begin return v = 1; end;
STARTSTATE assume := TRUE; undefined := False; liveness := undefined; cover(0); EndStartState;
Rule assume ==> cover(ismember(boolean.choose) ? 0 : 1); END;
invariant !liveness;
