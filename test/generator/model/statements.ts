// The model's statements. A declaration adds to the scope that it is given.
import fc from "fast-check";
import { Counted, Jump, type Machine, type Value } from "./machine.ts";
import {
  type Code,
  expressions,
  type Frame,
  index,
  pick,
  type Qualifier,
  read,
  readable,
  type Scope,
  type Variable,
  weighted,
} from "./values.ts";

export type Statement = (scope: Scope) => Code<void>;

const EMPTY: Code<void> = { text: "", run() {} };
const TYPES: Record<Qualifier, string> = {
  strong: "Ref",
  weak: "Weak<Item>",
  autoreleasing: "Autoreleasing<Ref>",
  unretained: "Unretained<Ref>",
};

/** A statement that is one full expression. */
function full(text: string, run: (machine: Machine, frame: Frame) => unknown): Code<void> {
  return { text, run: (machine, frame) => void machine.extent(() => run(machine, frame)) };
}

export function declare(name: string, machine: Machine, frame: Frame): Counted {
  const cell = machine.hold(new Counted());
  frame.set(name, cell);
  return cell;
}

function assign({ name, qualifier }: Variable, value: Value, machine: Machine, frame: Frame): void {
  const cell = frame.get(name)!;
  if (qualifier === "strong") return machine.store(cell, "value", value);
  if (qualifier === "autoreleasing") machine.autorelease(machine.retain(value));
  cell.weak = value;
}

function show(machine: Machine, value: Value): void {
  machine.log.push(`show ${value?.name ?? 0}`);
}

export function block(body: Statement[], outer: Scope): Code<void> {
  const scope = { ...outer };
  const codes = body.map((statement) => statement(scope));
  return {
    text: `{\n${codes.map(({ text }) => text && `${text}\n`).join("")}}`,
    run: (machine, frame) => machine.extent(() => codes.forEach((code) => code.run(machine, frame))),
  };
}

/** Runs `body`, and gives the jump that ended it if that is of one of these kinds. */
export function stopping(kinds: Jump["kind"][], body: () => void): Jump | undefined {
  try {
    body();
    return undefined;
  } catch (jump) {
    if (jump instanceof Jump && kinds.includes(jump.kind)) return jump;
    throw jump;
  }
}

const qualifiers = fc.constantFrom<Qualifier>(
  "strong",
  "strong",
  "strong",
  "strong",
  "weak",
  "weak",
  "autoreleasing",
  "unretained",
);

const declarations = fc
  .tuple(qualifiers, fc.boolean(), expressions)
  .map(([qualifier, spelt, initial]): Statement => (scope) => {
    const value = initial(scope);
    const variable = { name: scope.fresh("v"), qualifier };
    scope.variables = [variable, ...scope.variables];
    return {
      text: `let ${variable.name}: ${spelt && qualifier === "strong" ? "Strong<Ref>" : TYPES[qualifier]} = ${value.text};`,
      run(machine, frame) {
        declare(variable.name, machine, frame);
        machine.extent(() => assign(variable, value.run(machine, frame), machine, frame));
      },
    };
  });

const assignments = fc.tuple(index, expressions).map(([which, source]): Statement => (scope) => {
  const variable = pick(scope.variables, which);
  const value = source(scope);
  if (!variable) return EMPTY;
  variable.reassigned = true;
  return full(`${variable.name} = ${value.text};`, (machine, frame) =>
    assign(variable, value.run(machine, frame), machine, frame),
  );
});

const fields = fc.constantFrom("first", "second", "copied", "friend", "peer");
const stores = fc.tuple(index, fields, expressions).map(([which, field, source]): Statement => (scope) => {
  const variable = readable(scope, which);
  const code = source(scope);
  if (!variable) return EMPTY;
  return full(`if (${variable.name}) ${variable.name}.${field} = ${code.text};`, (machine, frame) => {
    const owner = read(variable, machine, frame);
    if (!owner) return;
    const value = code.run(machine, frame);
    if (field === "friend") owner.weak = value;
    else if (field === "copied") machine.store(owner, field, value && machine.hold(machine.create()));
    else if (field !== "peer") machine.store(owner, field, value);
  });
});

const uses = fc
  .tuple(fc.constantFrom("show", "void ", "postpone"), expressions)
  .map(([use, source]): Statement => (scope) => {
    const code = source(scope);
    return full(`${use}(${code.text});`, (machine, frame) => {
      const value = code.run(machine, frame);
      if (use === "show") show(machine, value);
      if (use === "postpone") machine.autorelease(machine.retain(value));
    });
  });

const manualCallers = fc.constant<Statement>(() =>
  full("ignore(() => new Item());", (machine) => machine.autorelease(machine.create())),
);

const outParameters = fc.tuple(index, expressions).map(([which, source]): Statement => (scope) => {
  const variable = pick(
    scope.variables.filter(({ qualifier }) => qualifier === "strong"),
    which,
  );
  const code = source(scope);
  if (!variable) return EMPTY;
  variable.reassigned = true;
  return full(`fill(out<Item>(${variable.name}), ${code.text});`, (machine, frame) => {
    read(variable, machine, frame);
    const value = code.run(machine, frame);
    machine.autorelease(machine.retain(value));
    assign(variable, value, machine, frame);
  });
});

const records = fc.tuple(expressions, expressions).map((sources): Statement => (scope) => {
  const values = sources.map((source) => source(scope));
  const name = scope.fresh("r");
  return {
    text: `const ${name} = { p: ${values[0].text}, q: ${values[1].text} };`,
    run(machine, frame) {
      const record = declare(name, machine, frame);
      machine.extent(() => {
        const results = values.map((value) => value.run(machine, frame));
        results.forEach((result, i) => machine.store(record, String(i), result));
      });
    },
  };
});

const capturable = (scope: Scope): Variable[] =>
  scope.variables.filter(({ qualifier }) => qualifier !== "autoreleasing");

// The design gives no order among one closure's captures, so each has one. It outlives the variable's own scope.
const closures = fc
  .tuple(fc.constantFrom<Qualifier>("strong", "weak"), expressions)
  .map(([qualifier, source]): Statement => (scope) => {
    const value = source(scope);
    const name = scope.fresh("c");
    const variable = { name: "captured", qualifier };
    scope.closures = [name, ...scope.closures];
    return {
      text: `let ${name}: () => void; { let captured: ${TYPES[qualifier]} = ${value.text}; ${name} = () => show(captured); }`,
      run(machine, frame) {
        frame.set("captured", declare(name, machine, frame));
        const own = new Map(frame);
        machine.extent(() => assign(variable, value.run(machine, frame), machine, own));
      },
    };
  });

const closureCalls = fc.tuple(index, fc.boolean()).map(([which, clears]): Statement => (scope) => {
  const name = pick(scope.closures, which);
  if (!name) return EMPTY;
  return full(clears ? `${name} = () => show(undefined);` : `${name}();`, (machine, frame) => {
    const cell = frame.get(name)!;
    if (!clears) return show(machine, cell.strong.get("value") ?? read({ name, qualifier: "weak" }, machine, frame));
    cell.weak = undefined;
    machine.store(cell, "value", undefined);
  });
});

const kinds = fc.constantFrom<Jump["kind"]>("return", "throw", "break", "continue");
const jumps = fc.tuple(kinds, expressions).map(([kind, source]): Statement => (scope) => {
  if ((kind === "break" || kind === "continue") && !scope.inLoop) return EMPTY;
  const value = kind === "throw" || (kind === "return" && scope.returns === "value") ? source(scope) : undefined;
  return full(`if (holds(true)) ${kind} ${value?.text ?? ""};`, (machine, frame) => {
    throw new Jump(kind, machine.retain(value?.run(machine, frame)));
  });
});

export function guarded(body: Statement[], handler: Statement[]): Statement {
  return (scope) => {
    const [tried, caught] = [block(body, scope), block(handler, scope)];
    return {
      text: `try ${tried.text} catch (error) { see("caught", error instanceof Item ? error.name : 0); ${caught.text} } finally { see("finally"); }`,
      run(machine, frame) {
        try {
          const thrown = stopping(["throw"], () => tried.run(machine, frame));
          if (!thrown) return;
          machine.extent(() => {
            machine.log.push(`caught ${machine.hold(thrown.value)?.name ?? 0}`);
            caught.run(machine, frame);
          });
        } finally {
          machine.log.push("finally");
        }
      },
    };
  };
}

function nested(inner: fc.Arbitrary<Statement>): fc.Arbitrary<Statement> {
  const bodies = fc.array(inner, { maxLength: 4 });
  const blocks = bodies.map(
    (body): Statement =>
      (scope) =>
        block(body, scope),
  );
  const loops = bodies.map((body): Statement => (scope) => {
    const code = block(body, { ...scope, inLoop: true });
    return {
      text: `for (let i = 0; i < 2; i++) ${code.text}`,
      run(machine, frame) {
        for (let i = 0; i < 2; i++)
          if (stopping(["break", "continue"], () => code.run(machine, frame))?.kind === "break") break;
      },
    };
  });
  const pools = bodies.map((body): Statement => (scope) => {
    const code = block(body, { ...scope, variables: capturable(scope), inLoop: false, returns: "nothing" });
    const words = new Set(code.text.split(/\W+/));
    for (const variable of scope.variables) variable.captured ||= words.has(variable.name);
    return {
      text: `autoreleasepool(() => ${code.text});`,
      run: (machine, frame) => machine.pool(() => stopping(["return"], () => code.run(machine, frame))),
    };
  });
  const tries = fc.tuple(bodies, fc.array(inner, { maxLength: 1 })).map(([body, handler]) => guarded(body, handler));
  return weighted([24, inner], [1, blocks], [1, loops], [2, pools], [1, tries]);
}

const simple = weighted<Statement>(
  [5, uses],
  [9, declarations],
  [4, assignments],
  [6, stores],
  [1, manualCallers],
  [1, outParameters],
  [1, records],
  [1, closures],
  [1, closureCalls],
  [2, jumps],
);

export const statements = nested(nested(simple));
