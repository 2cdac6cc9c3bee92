-- expect: --deadlock off => result=holds
type Node: scalarset(2); Home: enum {Directory}; Other: enum {Bus}; Any: union {Node, Home};
var node, nobody: Node; home: Home; any: Any;
ruleset n: Node do startstate node := n; home := Directory; any := n; end; end;
invariant ismember(node, Node) & ismember(node, Any) & ismember(home, Home) & ismember(Directory, Home);
invariant !ismember(node, Home) & !ismember(home, Node) & !ismember(nobody, Node) & !ismember(any, Other);
