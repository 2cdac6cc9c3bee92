"""usage: generate.py N. Prints a chain of N states, each with an action of its own."""
import sys

n = int(sys.argv[1])
print(f"var x: 0..{n}\nfinal done: x == {n}")
print("\n".join(f"action a{i} when x == {i} {{ x = {i + 1} }}" for i in range(n)))
