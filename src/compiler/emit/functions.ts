// The calling convention: a function's frame, the `finally` that empties it, and the hand-off of its result.
import { type Node, SyntaxKind as K } from "typescript/ast";
import { at, type Span, span, splice } from "../ir/code.ts";
import type { Graph } from "../ir/graph.ts";
import type { FunctionCode, PlainBody } from "../ir/units.ts";
import { atScopeEnd, directName, guardDirect, guarded } from "./cleanup.ts";
import { onOneLine } from "./one-line.ts";
import { join, type Text } from "./text.ts";
import type { Writer } from "./writer.ts";

type Head = readonly (readonly [Node | Span, Text])[];

export function hiddenVariables(w: Writer, { stashes, slots }: Graph): string[] {
  return [...stashes, ...slots.filter((slot) => w.layout.direct.has(slot)).map((slot) => directName(w, slot))];
}

/** Whether anything must be declared for the unit. */
export function needsScope(w: Writer, unit: Graph): boolean {
  return w.layout.sizeOf(unit) > 0 || hiddenVariables(w, unit).length > 0;
}

function newFrame(w: Writer, unit: Graph): Text {
  const size = w.layout.sizeOf(unit);
  // Holes would be shorter, but the engine copies such an array at its first store.
  return size <= 16 ? `[${Array(size).fill("void 0").join(", ")}]` : w.runtime("frame", String(size));
}

function declarations(w: Writer, unit: Graph, constants: Text[], variables: string[] = []): Text {
  const hidden = [...variables, ...hiddenVariables(w, unit)];
  return [
    constants.length > 0 ? ["const ", join(constants), "; "] : "",
    hidden.length > 0 ? `let ${hidden.join(", ")}; ` : "",
  ];
}

/** Wraps `body` in the frame of a unit that has no result to hand off and cannot suspend. */
export function withFrame(w: Writer, unit: Graph, body: Text): Text {
  const slots = unit.slots.filter(({ kind }) => kind !== "result");
  const frame = w.layout.sizeOf(unit) > 0 ? [[w.frame, " = ", newFrame(w, unit)]] : [];
  return [declarations(w, unit, frame), guarded(w, unit.node, guardDirect(w, body, slots, false), slots, slots)];
}

export function writeFunction(w: Writer, fn: FunctionCode): Text {
  const { unit, isGenerator, head, range } = fn;
  const parameters = isGenerator && w.layout.sizeOf(unit) > 0 ? withHiddenParameter(w, fn) : head;
  return splice<Text>(unit.node, [...parameters, [range, writeBody(w, fn)]]);
}

function writeBody(w: Writer, fn: FunctionCode): Text {
  const { unit, isExpression, alwaysStarts, body } = fn;
  const start = [fn.isGenerator ? "" : w.effects(fn.entry, "; "), fn.start];
  const inner = isExpression ? [start, "return (", body, ");"] : [start, body];
  const separator = fn.followsDirective ? "; " : " ";
  if (!needsScope(w, unit)) {
    if (isExpression) return alwaysStarts ? ["{ ", inner, " }"] : body;
    return alwaysStarts ? [separator, inner] : inner;
  }
  const whole = [fn.plain === undefined ? "" : writePlainBody(w, fn.plain), withConvention(w, fn, inner)];
  return isExpression ? ["{ ", whole, " }"] : [separator, whole, " "];
}

function withConvention(w: Writer, fn: FunctionCode, inner: Text): Text {
  const { unit, hands } = fn;
  if (w.layout.sizeOf(unit) === 0 || (!hands && !unit.suspends)) return withFrame(w, unit, inner);
  const [job, result, error, caller] = ["job", "result", "error", "caller"].map((name) => w.name(name));
  if (unit.steps.some(({ operation }) => operation.kind === "forward"))
    return [declarations(w, unit, [[w.frame, " = ", w.runtime("enter")]], [result]), inner];
  const pending = unit.slots.find((slot) => slot.kind === "pending" && w.layout.indices.has(slot));
  const body: Text =
    pending === undefined
      ? inner
      : [
          `${w.name("body")}: { `,
          inner,
          "; return; } return ",
          w.runtime("move", w.frame, "0", w.indexOf(pending), result),
          ";",
        ];
  const frame: Text = [w.frame, " = ", newFrame(w, unit)];
  let constants: Text[];
  let caught: Text | undefined;
  let end: Text;
  if (fn.isGenerator) {
    constants = [];
    if (fn.isAsync && fn.throwsCounted) caught = w.runtime("failed", job, error);
    end = w.runtime("finished", job);
  } else if (fn.isAsync) {
    constants = [frame, [job, " = ", w.runtime("begin", w.frame, hands ? "true" : undefined)]];
    if (hands && fn.throwsCounted) caught = [result, " = ", w.runtime("rejected", w.frame, error)];
    end = w.runtime("end", job, hands ? result : undefined);
  } else {
    constants = [[caller, " = ", w.runtime("enter")], frame];
    end = w.runtime("exit", w.frame, caller, result, fn.returnsRetained ? "true" : undefined);
  }
  const hasResult = hands && !fn.isGenerator;
  return [
    declarations(w, unit, constants, hasResult ? [result] : []),
    ["try { ", guardDirect(w, body, unit.slots, hasResult), " }"],
    caught === undefined ? "" : [` catch (${error}) { throw `, caught, "; }"],
    [" finally { ", atScopeEnd(w, unit.node, fn.variables, end), "; }"],
  ];
}

/**
 * A generator's body does not run until its first step, but its parameters are evaluated at the call. So its frame
 * is made by defaults in a hidden rest parameter, which changes neither its `length` nor its arguments.
 */
function withHiddenParameter(w: Writer, { unit, head, entry, list, isAsync }: FunctionCode): Head {
  const absent = w.name("value");
  const job = isAsync ? w.runtime("generator", w.frame, "true") : w.runtime("generator", w.frame);
  const fields: Text = [
    [`${absent}: ${w.frame} = `, newFrame(w, unit), ", "],
    [`${absent}: ${w.name("job")} = (`, w.effects(entry, ", "), job, "), "],
  ];
  const { rest } = list;
  if (rest === undefined) return [...head, [at(list.end), [list.needsComma ? ", " : "", "...{ ", fields, "}"]]];
  const name = head.find(([child]) => child === rest.name)?.[1] ?? span(rest.name);
  const given = [`${absent}: `, name, ` = Array.prototype.slice.call(arguments, ${rest.position}), `];
  return [...head.filter(([child]) => child !== rest.name), [rest.node, ["...{ ", given, fields, "}"]]];
}

function writePlainBody(w: Writer, { test, body, scope }: PlainBody): Text {
  w.copies.push(onOneLine(body));
  const copy = w.copies.at(-1)!.text;
  if (scope !== undefined)
    return [
      "if (",
      test,
      `) return ((${scope.parameters.map((each) => onOneLine(each).text).join(", ")}) => ${copy})(`,
      join(scope.given),
      "); ",
    ];
  return ["if (", test, ") ", body.kind === K.Block ? `{ ${copy} return; } ` : `return (${copy}); `];
}
