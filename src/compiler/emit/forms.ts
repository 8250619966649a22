// How each form of syntax is written.
import { type Form, type Forms, splice } from "../ir/code.ts";
import { guardDirect, guarded } from "./cleanup.ts";
import { needsScope, withFrame, writeFunction } from "./functions.ts";
import { writeModule } from "./module.ts";
import { headerIn } from "./steps.ts";
import { join, quote, type Text } from "./text.ts";
import type { PrinterForm, Writer } from "./writer.ts";

type Writers = { [Name in Exclude<keyof Forms, PrinterForm>]: (w: Writer, ...parts: Forms[Name]) => Text };

const modifier = (isStatic: boolean): string => (isStatic ? " static " : " ");

const WRITERS: Writers = {
  constant: (_, value) =>
    typeof value === "object" ? `[${value.map(quote).join(", ")}]` : (JSON.stringify(value) ?? "void 0"),
  copy: (_, node) => node.getText(),
  group: (_, inner) => ["(", inner, ")"],
  sequence: (w, before, last) => ["(", w.effects(before, ", "), last, ")"],
  followed: (_, first, after) => (after.length === 0 ? first : ["(", join([first, ...after]), ")"]),
  assign: (_, target, value) => [target, " = ", { operand: value }],
  binary: (_, left, operator, right) => [left, ` ${operator} `, right],
  not: (_, operand) => ["!(", operand, ")"],
  delete: (_, operand) => ["delete ", operand],
  member: (_, object, name) => [object, ".", name],
  element: (_, object, key) => [object, "[", key, "]"],
  call: (_, callee, args) => [callee, "(", join(args), ")"],
  array: (_, items) => ["[", join(items), "]"],
  record: (_, properties) => ["{ ", join(properties), " }"],
  property: (_, key, value) => [key, ": ", value],
  shorthand: (w, name, value) => {
    const text = w.settle(value);
    return typeof text === "object" && "start" in text ? text : [name, ": ", text];
  },
  spread: (_, operand) => ["...", operand],
  arrow: (_, parameter, body) => ["(", parameter, ") => ", body],
  named: (_, name, fn) => {
    if (typeof name === "object") return [`{ [${name.computed}]: `, fn, ` }[${name.computed}]`];
    const isWord = /^[a-z_$][\w$]*$/i.test(name);
    return isWord ? [`{ ${name}: `, fn, ` }.${name}`] : [`{ ${quote(name)}: `, fn, ` }[${quote(name)}]`];
  },
  chain: (_, guards, otherwise, value) => [
    "(",
    guards.map((guard) => [guard, " == null ? ", otherwise, " : "]),
    value,
    ")",
  ],
  dot: () => ".",
  newTarget: () => "new.target",

  statements: (w, expressions) => w.effects(expressions, "; "),
  when: (_, test, expression) => ["if (", test, ") ", expression, "; "],
  declare: (_, keyword, declarator) => [keyword, " ", declarator],
  leading: (_, items) => items.map((item) => [item, ", "]),
  declarators: (_, declarator, after) => [declarator, ", {} = ", after],
  catchAs: (_, name, block) => [`(${name}) `, block],
  leave: (w, store) => ["{ ", store, `; break ${w.name("body")}; }`],
  block: (w, { slots, guards }, node, body, hands) =>
    guarded(w, node, guardDirect(w, body, guards, hands), slots, guards),
  intercept: (w, node, parts, [block, cleanup], caught, rethrow) => {
    const handler = [` catch (${w.name("error")}) { throw `, caught, "; }"];
    const hasCatch = parts.length > 1;
    const [last, text] = parts.at(-1)!;
    const whole = splice<Text>(node, [
      ...parts.slice(0, -1),
      [last, [text, hasCatch ? " }" : "", handler]],
      [block, ["{ ", cleanup, " ", rethrow, "; }"]],
    ]);
    return [hasCatch ? "try { " : "", whole];
  },

  field: (_, isStatic, name, value) => [modifier(isStatic), `${name} = `, value, ";"],
  accessors: (_, isStatic, name, place) => [
    `${modifier(isStatic)}get ${name}() { return this.${place}.get(); }`,
    `${modifier(isStatic)}set ${name}(value) { this.${place}.set(value); }`,
  ],
  staticBlock: (w, expressions) => [" static { ", w.effects(expressions, "; "), "}"],
  decorator: (_, expression) => [" @(", expression, ")"],
  semicolon: () => ";",

  announce: (w, operand) => w.runtime("expect", w.frame, operand),
  pause: (w, unit, entry, operand) => (w.layout.sizeOf(unit) > 0 ? w.runtime(entry, w.name("job"), operand) : operand),
  header: (w, slot) => headerIn(w, slot) ?? "void 0",
  entry: (w, entry) => w.entry(entry),
  types: (w, types) => w.notes.kinds(types),
  library: (w, library) => w.notes.library(library),
  site: (w, site) => w.notes.site(site),

  function: writeFunction,
  alone: (w, unit, value, isDeferred) => {
    if (!needsScope(w, unit)) return isDeferred ? ["() => (", value, ")"] : value;
    const fn = ["() => { ", withFrame(w, unit, ["return (", value, ");"]), " }"];
    return isDeferred ? fn : ["(", fn, ")()"];
  },
  unitBlock: (w, unit, block) => (needsScope(w, unit) ? ["{ ", withFrame(w, unit, block), " }"] : block),
  module: writeModule,
};

export function writeForm(w: Writer, { name, parts }: Form): Text {
  // The `form` function has matched the parts to the name.
  return (WRITERS[name as keyof Writers] as (w: Writer, ...parts: unknown[]) => Text)(w, ...parts);
}
