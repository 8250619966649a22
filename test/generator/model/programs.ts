// Programs of Managed objects, qualifiers and pools, each with the exact order in which its objects must die.
import fc from "fast-check";
import { NEXT_FILE } from "../grammar/modules.ts";
import type { Program } from "../program.ts";
import { Jump, Machine } from "./machine.ts";
import { block, declare, guarded, type Statement, statements, stopping } from "./statements.ts";
import { type Expression, expressions, type Frame, type Scope } from "./values.ts";

const PARAMETERS = ["a", "b"];

function build(
  functions: [Statement[], Expression][],
  main: Statement[],
  suffix: string,
): { text: string; machine(): Machine } {
  let serial = 0;
  const scope: Scope = {
    variables: [],
    closures: [],
    functions: [],
    inLoop: false,
    returns: "nothing",
    fresh: (prefix) => prefix + serial++,
  };
  let text = "";
  for (const [body, result] of functions) {
    const last: Statement = (inner) => {
      const value = result(inner);
      return {
        text: `return ${value.text};`,
        run: (machine, frame) => {
          throw new Jump(
            "return",
            machine.extent(() => machine.retain(value.run(machine, frame))),
          );
        },
      };
    };
    const variables = PARAMETERS.map((name) => ({ name, qualifier: "strong" as const }));
    const code = block([...body, last], { ...scope, variables, returns: "value" });
    const name = scope.fresh("f") + suffix;
    text += `export function ${name}(a: Ref, b: Ref): Ref ${code.text}\n`;
    const call: Scope["functions"][number]["call"] = (machine, args) =>
      machine.extent(() => {
        const frame: Frame = new Map();
        PARAMETERS.forEach((parameter, i) => machine.store(declare(parameter, machine, frame), "value", args[i]));
        return stopping(["return"], () => code.run(machine, frame))!.value;
      });
    scope.functions = [{ name, call }, ...scope.functions];
  }
  const entry = block([guarded(main, [])], scope);
  return {
    text: `${text}${NEXT_FILE} export function main${suffix}(): void ${entry.text}`,
    machine() {
      const machine = new Machine();
      stopping(["return"], () => entry.run(machine, new Map()));
      machine.log.push("returned");
      return machine;
    },
  };
}

export const modelPrograms: fc.Arbitrary<Program> = fc
  .tuple(
    fc.array(fc.tuple(fc.array(statements, { maxLength: 3 }), expressions), { maxLength: 2 }),
    fc.array(statements, { maxLength: 12, size: "max" }),
  )
  .map(([functions, main]) => ({
    flavour: "model",
    style: "typed",
    source: (suffix) => build(functions, main, suffix).text,
    chances: [],
    expected: build(functions, main, "").machine().finish(),
  }));
