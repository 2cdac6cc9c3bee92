-- expect: --deadlock off => result=holds states=2
type Cache: scalarset(2); Home: enum {Directory}; Node: union {Home, Cache};
var owner, home: Node; cache: Cache; done: boolean;
function nobody(): Node; begin done := true; return owner; end;
startstate home := Directory; done := false; end;
rule !done ==>
  assert !ismember(owner, Cache) & !ismember(owner, Home) & !ismember(nobody(), Node) & ismember(home, Home);
  owner := done ? cache : home;
  assert isundefined(owner) & (done ? Directory : owner) = home;
end;
