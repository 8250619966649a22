// Derivation trees: growing, printing and shrinking them. Every tree prints as a program, so any cut is a valid shrink.
import fc from "fast-check";
import { grammar, TRAITS, type Hole, type Rule } from "./rule.ts";
import { sorts } from "./sorts.ts";
import "./expressions.ts";
import "./statements.ts";
import "./classes.ts";
import "./library.ts";
import "./async.ts";
import "./views.ts";
import "./frees.ts";
import "./foreign.ts";
import "./dynamic.ts";
import "./modules.ts";

export interface Tree {
  rule?: Rule;
  /** With no rule: which variable, counted from the newest. With neither, the sort's simplest form. */
  variable?: number;
  children: Tree[];
}

interface Variable {
  text: string;
  sort: string;
  assignable: boolean;
}

interface Scope {
  variables: Variable[];
  flags: string[];
}

const SIMPLEST: Tree = { children: [] };
const NAME = /%([A-Za-z]\w*)/g;
const STATEMENTS = new Set(["S", "Next", "Body", "Start"]);

function rulesOf(sort: string): Rule[] {
  return grammar.get(sort === "Next" || sort === "Body" ? "S" : sort)!;
}

function enter(outer: Scope, hole: Hole, rename: (text: string) => string): Scope {
  let { variables, flags } = outer;
  if (hole.sort === "S" || hole.sort === "Start")
    flags = [...flags.filter((flag) => !flag.startsWith("tail:")), "tail:void"];
  for (const option of hole.options) {
    const [word, result] = option.split(":");
    if (option.includes("=")) {
      const [text, sort] = option.split("=");
      variables = [{ text: rename(text), sort: sort.replace("!", ""), assignable: sort.endsWith("!") }, ...variables];
    } else if (result !== undefined) {
      const tail = hole.sort === "Body" ? result : "void";
      flags = [...flags.filter((flag) => TRAITS.includes(flag)), "function", `returns:${result}`, `tail:${tail}`];
      variables = variables.filter(
        ({ text, sort, assignable }) =>
          !(assignable && sorts[sort].waits) && !(word === "fn" && text.startsWith("this")),
      );
    } else if (word === "inert") variables = variables.filter(({ sort }) => !sorts[sort].active);
    else if (word === "closed") variables = [];
    else flags = [...flags, word];
  }
  return { variables, flags };
}

function candidates(scope: Scope, { sort, assignable }: Hole): Variable[] {
  return scope.variables.filter((variable) => variable.sort === sort && (variable.assignable || !assignable));
}

function applies(rule: Rule, scope: Scope): boolean {
  return (
    rule.needs.every((flag) => (flag[0] === "!" ? !scope.flags.includes(flag.slice(1)) : scope.flags.includes(flag))) &&
    rule.holes.every((hole) => !hole.assignable || candidates(scope, hole).length > 0)
  );
}

function simplest(sort: string, scope: Scope): Rule {
  return rulesOf(STATEMENTS.has(sort) ? "End" : sort).find((rule) => applies(rule, scope))!;
}

function choose(random: fc.Random, sort: string, scope: Scope): Rule {
  // Favour rules that work on what is in scope, so that statements act on each other's values.
  const present = new Set(scope.variables.map((variable) => variable.sort));
  present.delete("H");
  const rules = rulesOf(sort);
  let total = 0;
  const limits = rules.map((rule) => {
    if (applies(rule, scope)) total += rule.weight * (present.has(rule.holes[0]?.sort) ? 8 : 1);
    return total;
  });
  const point = random.nextDouble() * total;
  return rules[limits.findIndex((limit) => point < limit)];
}

function grow(random: fc.Random, hole: Hole, scope: Scope, size: number): Tree {
  const variables = candidates(scope, hole).length;
  if (hole.assignable || (variables > 0 && random.nextDouble() < (size < 1 ? 0.85 : 0.35))) {
    return { variable: random.nextInt(0, variables - 1), children: [] };
  }
  const rule = size < 1 ? simplest(hole.sort, scope) : choose(random, hole.sort, scope);
  const shares = rule.holes.map(({ sort }) => (0.1 + random.nextDouble()) * (STATEMENTS.has(sort) ? 3 : 1));
  const unit = (size - 1) / shares.reduce((sum, share) => sum + share, 0);
  const children = rule.holes.map((inner, i) => grow(random, inner, enter(scope, inner, String), shares[i] * unit));
  return { rule, children };
}

const PROGRAM: Hole = { sort: "Program", assignable: false, options: [] };

/** Fresh names end in `suffix`, so that many programs can share a file. `respell` may change each piece of a rule. */
export function print(root: Tree, flags: string[], suffix: string, respell: (text: string) => string): string {
  let serial = 0;
  function visit(tree: Tree, hole: Hole, scope: Scope): string {
    const variables = candidates(scope, hole);
    if (variables.length > 0 && (hole.assignable || tree.variable !== undefined)) {
      return variables[(tree.variable ?? 0) % variables.length].text;
    }
    const kept = tree.rule !== undefined && applies(tree.rule, scope);
    const rule = kept ? tree.rule! : simplest(hole.sort, scope);
    const id = serial++;
    const rename = (text: string): string => text.replace(NAME, `$1${id}${suffix}`);
    let text = (hole.sort === "Body" ? "tick(); " : "") + rename(respell(rule.texts[0]));
    for (const [i, inner] of rule.holes.entries()) {
      text += visit(kept ? tree.children[i] : SIMPLEST, inner, enter(scope, inner, rename));
      text += rename(respell(rule.texts[i + 1]));
    }
    return STATEMENTS.has(hole.sort) && text ? `\n${text}` : text;
  }
  return visit(root, PROGRAM, { variables: [], flags });
}

function* descendants(tree: Tree, sort: string): Generator<Tree> {
  for (const [i, child] of tree.children.entries()) {
    const inner = tree.rule!.holes[i].sort;
    if (child.rule && (inner === sort || (STATEMENTS.has(inner) && STATEMENTS.has(sort)))) yield child;
    yield* descendants(child, sort);
  }
}

function* smaller(tree: Tree, sort: string): Generator<Tree> {
  if (tree.rule === undefined) return;
  if (sort !== "Program") {
    yield SIMPLEST;
    if (sort in sorts) yield { variable: 0, children: [] };
    yield* descendants(tree, sort);
  } else {
    const start = tree.children[tree.rule.holes.findIndex((hole) => hole.sort === "Start")];
    const bare = rulesOf(sort)
      .filter((rule) => rule.holes.length === 1)
      .slice(0, 2);
    if (tree.rule !== bare[0]) for (const rule of bare) if (rule !== tree.rule) yield { rule, children: [start] };
  }
  for (const [i, child] of tree.children.entries()) {
    for (const cut of smaller(child, tree.rule.holes[i].sort)) {
      yield { rule: tree.rule, children: tree.children.with(i, cut) };
    }
  }
}

export class Trees extends fc.Arbitrary<Tree> {
  readonly #flags: string[];

  constructor(flags: string[]) {
    super();
    this.#flags = flags;
  }
  generate(random: fc.Random): fc.Value<Tree> {
    const size = random.nextInt(0, 9) === 0 ? random.nextInt(30, 70) : random.nextInt(6, 30);
    return new fc.Value(grow(random, PROGRAM, { variables: [], flags: this.#flags }, size), undefined);
  }
  canShrinkWithoutContext(_value: unknown): _value is Tree {
    return false;
  }
  shrink(tree: Tree): fc.Stream<fc.Value<Tree>> {
    return new fc.Stream(smaller(tree, "Program")).map((cut) => new fc.Value(cut, undefined));
  }
}
