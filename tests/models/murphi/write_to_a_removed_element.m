-- What is written through a var parameter to an element that has been removed would be lost, so it is an error.
-- expect: errors=violated@2
-- expect: -D LATE=false => states=2 errors=holds
-- says: 'net[i]' no longer exists
const LATE: true;
type Message: record kind: 0..3; end;
var net: multiset [2] of Message;

procedure consume(var m: Message; kind: 0..3);
begin
  m.kind := kind;
  multisetremovepred(i: net, true);
  if LATE then m.kind := kind; end;
end;

startstate undefine net; end;
rule "send" multisetcount(i: net, true) = 0 ==> var m: Message; begin m.kind := 0; multisetadd(m, net); end;
ruleset kind: 0..3 do
  choose i: net do rule "receive" consume(net[i], kind); end; end;
end;
