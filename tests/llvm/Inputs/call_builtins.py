"""Usage: oxcl builtins --json FLAG... | call_builtins.py PATTERN

Prints a function that calls each overload whose declaration, with its types filled in, matches the pattern.
"""

import json
import re
import sys

(entries,) = [value for value in json.load(sys.stdin).values() if isinstance(value, list)]
print("#pragma OPENCL EXTENSION cl_khr_fp16 : enable")
count = 0
for entry in entries:
    if entry["kind"] != "function" or entry.get("variadic", True):
        continue
    name, result, types = entry["name"], entry["result"], [it["type"] for it in entry["parameters"]]
    if re.search(sys.argv[1], f"{result} {name}({', '.join(types)})"):
        # Operands that an instruction encodes must be constants. 32 is the comparison `eq`.
        constant = "32" if "icmp" in name else "1"
        is_constant = [name.startswith("__") and it in ("bool", "short", "int", "uint") for it in types]
        arguments = ", ".join(constant if fixed else f"a{n}" for n, fixed in enumerate(is_constant))
        parameters = ", ".join(f"{it} a{n}" for n, it in enumerate(types)) or "void"
        print(f"{result} f{count}_{name}({parameters}) {{ {'return ' * (result != 'void')}{name}({arguments}); }}")
        count += 1
assert count > 0
