// The model's expressions. Each gives its source text and what the design says that it does.
import fc from "fast-check";
import { alive, type Counted, Jump, type Machine, type Value } from "./machine.ts";

export type Qualifier = "strong" | "weak" | "autoreleasing" | "unretained";

export interface Variable {
  name: string;
  qualifier: Qualifier;
  /** With both, any call could overwrite it, so reading it makes a temporary, as reading a field does. */
  captured?: boolean;
  reassigned?: boolean;
}

export interface Scope {
  /** Newest first. */
  variables: Variable[];
  closures: string[];
  functions: { name: string; call(machine: Machine, args: Value[]): Value }[];
  inLoop: boolean;
  returns: "value" | "nothing";
  fresh(prefix: string): string;
}

/** The variables and closures of one call, by name. */
export type Frame = Map<string, Counted>;

export interface Code<T> {
  text: string;
  run(machine: Machine, frame: Frame): T;
}

export type Expression = (scope: Scope) => Code<Value>;

export function pick<T>(choices: T[], index: number): T | undefined {
  return choices[index % choices.length];
}

/** An unretained variable may dangle, so programs only store to it. */
export function readable(scope: Scope, index: number): Variable | undefined {
  return pick(
    scope.variables.filter(({ qualifier }) => qualifier !== "unretained"),
    index,
  );
}

export function read({ name, qualifier, captured, reassigned }: Variable, machine: Machine, frame: Frame): Value {
  const cell = frame.get(name)!;
  const value = cell.strong.get("value");
  if (qualifier === "strong") return captured && reassigned ? machine.hold(machine.retain(value)) : value;
  return qualifier === "weak" ? machine.hold(machine.retain(alive(cell.weak))) : cell.weak;
}

const fixed =
  (text: string, run: Code<Value>["run"]): Expression =>
  () => ({ text, run });
const nothing = fixed("nothing()", () => undefined);
export const fresh = fixed("new Item()", (machine) => machine.hold(machine.create()));
export const index = fc.noBias(fc.nat(5));

const creations = fc.constantFrom(
  fresh,
  fixed("new Special()", (machine) => machine.hold(machine.create(true))),
  fixed("newItem()", (machine) => machine.hold(machine.create())),
  fixed("pooled()", (machine) => machine.hold(machine.create())),
  fixed("buried()", (machine) => {
    const item = machine.create();
    machine.autorelease(item);
    machine.autorelease(machine.create());
    return machine.hold(machine.retain(item));
  }),
);

const faulty = fixed("new Faulty()", (machine) => {
  machine.release(machine.create(true));
  throw new Jump("throw");
});

const variables = index.map((which): Expression => (scope) => {
  const variable = readable(scope, which);
  return variable ? { text: variable.name, run: (machine, frame) => read(variable, machine, frame) } : fresh(scope);
});

const fields = fc
  .tuple(index, fc.constantFrom("first", "second", "copied", "friend"))
  .map(([which, field]): Expression => (scope) => {
    const variable = readable(scope, which);
    if (!variable) return nothing(scope);
    return {
      text: `${variable.name}?.${field}`,
      run(machine, frame) {
        const owner = read(variable, machine, frame);
        return machine.hold(machine.retain(field === "friend" ? alive(owner?.weak) : owner?.strong.get(field)));
      },
    };
  });

function compound(operand: fc.Arbitrary<Expression>): fc.Arbitrary<Expression> {
  const calls = fc.tuple(index, operand, operand).map(([which, ...operands]): Expression => (scope) => {
    const callee = pick(scope.functions, which);
    const args = operands.map((arg) => arg(scope));
    if (!callee) return args[0];
    return {
      text: `${callee.name}(${args[0].text}, ${args[1].text})`,
      run: (machine, frame) =>
        machine.hold(
          callee.call(
            machine,
            args.map((arg) => arg.run(machine, frame)),
          ),
        ),
    };
  });
  const choices = fc.tuple(fc.boolean(), operand, operand).map(([condition, ...operands]): Expression => (scope) => {
    const [yes, no] = operands.map((branch) => branch(scope));
    return {
      text: `(holds(${condition}) ? ${yes.text} : ${no.text})`,
      run: (machine, frame) => (condition ? yes : no).run(machine, frame),
    };
  });
  const bridges = operand.map((inner): Expression => (scope) => {
    const value = inner(scope);
    return {
      text: `bridgeTransfer(bridgeRetained(bridge(${value.text})))`,
      run: (machine, frame) => machine.hold(machine.retain(value.run(machine, frame))),
    };
  });
  return weighted([12, operand], [4, calls], [1, choices], [1, bridges]);
}

/** The first choice is the simplest, to which the others shrink. */
export function weighted<T>(...choices: [number, fc.Arbitrary<T>][]): fc.Arbitrary<T> {
  return fc.oneof({ withCrossShrink: true }, ...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
}

export const expressions = compound(
  compound(
    weighted([30, creations], [30, variables], [10, fields], [10, fc.constant(nothing)], [1, fc.constant(faulty)]),
  ),
);
