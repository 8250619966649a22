// Notes for a package made by wasm-bindgen. Rust cannot lend JavaScript a reference, so each object that it gives is new.
import type { SourceFile } from "typescript/ast";
import type { Call, Keep, MemberNote } from "../define.ts";
import { type Declarations, type DeclaredMember, mentionsAny, typesWith } from "./declarations.ts";
import { type Glue, readGlue, type Uses } from "./glue.ts";
import type { Draft, Entry } from "./print.ts";

export function isWasmBindgenGlue(text: string): boolean {
  return text.includes("__wbg_") && /\b__wbg_\w+_free\b/.test(text) && /\.(__wbg_)?ptr\b/.test(text);
}

const isTypedArray = (type: string): boolean => /^(Big)?(Int|Uint|Float)\d+(Clamped)?Array$/.test(type);

/** Types that only pass on what they hold. */
const CONTAINERS = new Set(["Array", "Promise"]);

/** What wasm-bindgen declares for its own use. */
const INTERNAL = /^(InitOutput\.|IntoUnderlying|wasm_bindgen|__wb)/;

/** Rust gives a copy and a view of its own memory in the same way. Only a view is a part of a larger buffer. */
const mayGiveView = (call: Call): unknown => {
  const result = call.invoke();
  if (ArrayBuffer.isView(result) && result.byteLength < result.buffer.byteLength)
    for (const operand of [call.receiver, ...call.args]) call.keep(result, operand);
  return result;
};

class Members {
  readonly #glue: Glue;
  readonly #declarations: Declarations;

  constructor(declarations: Declarations, glue: Glue) {
    this.#glue = glue;
    this.#declarations = declarations;
  }

  /** The entry that a member needs beyond the defaults. */
  noteFor(member: DeclaredMember): MemberNote {
    const uses = this.#glue.functions.get(member.key);
    return uses === undefined ? this.#byHand(member) : this.#generated(member, uses);
  }

  /** Nothing is known of the package's own JavaScript: it may keep what it is given, and what it gives. */
  #byHand({ name, owner, isProperty, isStatic, parameters, result }: DeclaredMember): MemberNote {
    if (isProperty) return {};
    const isOfHandle = owner !== undefined && this.#glue.classes.has(owner);
    const isNew = isOfHandle && name === "constructor";
    return {
      ...(!isNew && (name === "constructor" || this.#objectsIn(result).length > 0) && { result: "borrowed" }),
      ...(isOfHandle && !isStatic && { receiver: "collected" }),
      ...(parameters.some((mentions) => this.#objectsIn(mentions).length > 0) && { rest: "collected" }),
    };
  }

  #generated(member: DeclaredMember, uses: Uses): MemberNote {
    const { classes } = this.#glue;
    // An async function uses what it borrows until it ends.
    const borrow: Keep = !member.isProperty && member.result.has("Promise") ? "untilSettled" : "borrowed";
    const args = (member.isProperty ? [member.result] : member.parameters).map((mentions, index): Keep => {
      if (uses.moved.has(index) || (uses.copied.has(index) && mentionsAny(mentions, classes))) return "consumed";
      if (uses.addressed.has(index)) return borrow;
      const objects = this.#objectsIn(mentions).filter((type) => !(uses.copied.has(index) && isTypedArray(type)));
      // Rust can keep any other JavaScript value for as long as it likes.
      return objects.length > 0 && !member.isProperty ? "collected" : "borrowed";
    });
    while (args.at(-1) === "borrowed") args.pop();
    const isMethod = member.owner !== undefined && !member.isStatic;
    const receiver = uses.movesReceiver ? "consumed" : isMethod ? borrow : "borrowed";
    const given = this.#objectsIn(member.result);
    const mayBeView = !uses.copiesResult && given.some(isTypedArray);
    const givesHandle = mentionsAny(member.result, classes);
    return {
      ...(member.isProperty && givesHandle && { result: "owned" }),
      // Any other JavaScript value may be one that Rust keeps, and gives again.
      ...(!member.isProperty && !givesHandle && !given.every(isTypedArray) && { result: "borrowed" }),
      ...(receiver !== "borrowed" && { receiver }),
      ...(args.length > 0 && { args }),
      ...(mayBeView && (member.isProperty ? { result: "view" } : { via: mayGiveView })),
    };
  }

  #objectsIn(mentions: ReadonlySet<string>): string[] {
    return [...mentions].filter((type) => !CONTAINERS.has(type) && !this.#declarations.primitives.has(type));
  }
}

/** Every wasm-bindgen object has the same fields, and minifiers rename classes. So each is known by its rarest members. */
function typeTests(generated: readonly DeclaredMember[], { classes, pointer }: Glue): Draft["types"] {
  const ofInstances = generated.filter((member) => member.owner !== undefined && !member.isStatic);
  const uses = new Map<string, number>();
  for (const { name } of ofInstances) uses.set(name, (uses.get(name) ?? 0) + 1);
  const types = [...classes]
    .filter((type) => !INTERNAL.test(type))
    .toSorted()
    .map((type) => ({
      type,
      names: ofInstances.flatMap(({ owner, name }) => (owner === type ? [name] : [])),
    }));
  // The first test that passes decides, and a class may have all the members of a smaller one.
  return types
    .toSorted((a, b) => b.names.length - a.names.length)
    .map(({ type, names }) => {
      const rarest = names.toSorted((a, b) => uses.get(a)! - uses.get(b)! || b.length - a.length).slice(0, 3);
      const tests = [
        `typeof value.${pointer} === "number"`,
        ...rarest.map((name) => `${JSON.stringify(name)} in value`),
      ];
      // This test is slower, but the name of the Rust function that frees it outlasts a minifier too.
      if (rarest.length < 3)
        tests.push(`String(value.free).includes(${JSON.stringify(`__wbg_${type.toLowerCase()}_free`)})`);
      return { name: type, is: `(value) => ${tests.join(" && ")}` };
    });
}

/** Two long names are unlikely to be another object's too. */
function rootTest(generated: readonly DeclaredMember[]): string | undefined {
  const exports = generated.flatMap(({ owner, name, isStatic }) =>
    owner === undefined ? name : isStatic ? owner : [],
  );
  const names = [...new Set(exports)].toSorted((a, b) => b.length - a.length).slice(0, 2);
  const tests = names.map((name) => `typeof value[${JSON.stringify(name)}] === "function"`);
  return names.length < 2 ? undefined : `(value) => ${tests.join(" && ")}`;
}

export interface RustDraft extends Draft {
  /** The classes with a free method that the package wrote itself. The notes do not count them. */
  wrappers: string[];
}

export function wasmBindgenNotes(declarations: Declarations, scripts: readonly SourceFile[]): RustDraft {
  const glue = readGlue(scripts, typesWith(declarations, "free"));
  const rust = new Members(declarations, glue);
  const declared = [...declarations.members.values()].filter(({ key }) => !INTERNAL.test(key));
  const generated = declared.filter(
    ({ key, owner }) => glue.functions.has(key) && (owner === undefined || glue.classes.has(owner)),
  );
  const members = declared.flatMap((member): Entry[] => {
    const isFree = member.name === "free" && glue.classes.has(member.owner ?? "");
    const note = isFree ? {} : rust.noteFor(member);
    return Object.keys(note).length > 0 ? [{ key: member.key, note }] : [];
  });
  return {
    preface: ["API notes, read from the package's wasm-bindgen glue. Write them again when the package changes."],
    handle: [
      `is: (value) => typeof value.${glue.pointer} === "number" && typeof value.free === "function",`,
      "free: (value) => value.free(),",
      `freed: (value) => value.${glue.pointer} === 0,`,
      `frees: ["free"],`,
      `finalized: ${scripts.some(({ text }) => text.includes("FinalizationRegistry"))},`,
      "isView: (array) => array.byteLength < array.buffer?.byteLength,",
    ],
    root: rootTest(generated),
    types: typeTests(generated, glue),
    defaults: { read: { result: "borrowed" } },
    members,
    wrappers: glue.wrappers,
  };
}
