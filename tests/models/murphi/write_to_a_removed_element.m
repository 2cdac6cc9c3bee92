-- What is written through a var parameter to an element that has been removed is lost, and leaves no stray bits.
-- expect: states=2 errors=holds
type Message: record kind: 0..3; end;
var net: multiset [2] of Message;

procedure consume(var m: Message; kind: 0..3);
begin
  multisetremovepred(i: net, true);
  m.kind := kind;
end;

startstate undefine net; end;
rule "send" multisetcount(i: net, true) = 0 ==> var m: Message; begin m.kind := 0; multisetadd(m, net); end;
ruleset kind: 0..3 do
  choose i: net do rule "receive" consume(net[i], kind); end; end;
end;
