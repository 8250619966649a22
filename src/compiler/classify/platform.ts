// Where the platform passes a value on under the type `any`: events, causes, descriptors and untyped results.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { TypeInfo } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";
import { outsideBases, storesArguments } from "./bases.ts";
import { type Cell, COUNTED, EXPOSES } from "./counted.ts";
import { anyIn, typesOf } from "./erasure.ts";
import type { Flows, Site } from "./flows.ts";
import { inspects } from "./inspected.ts";

/** The entry points whose result is, or holds, what their operands held. */
const PASSES_ON = /^(function(Call|Apply)|reflect(Get|Apply)|changeProperties)$/;

/** Returns true if the call needs nothing else. */
export function connectPlatformCall(analysis: Analysis, flows: Flows, call: syntax.CallNode): boolean {
  const { types, counted } = analysis;
  const args = syntax.argumentsOf(call);
  const base = storingBase(analysis, call);
  if (base !== undefined) {
    const cells = args.flatMap((each) => flows.cellsOf(ts.isSpreadElement(each) ? each.expression : each));
    for (const cell of cells) analysis.conversions.spread(cell, base.instance);
    if (base.name.endsWith("Error")) for (const cell of cells) cell.feeds(counted.input(types.unknown));
    return true;
  }
  const callee = analysis.members.callee(call);
  const access = syntax.unwrap(syntax.calleeOf(call));
  if (callee.kind === "project") {
    const receiver =
      syntax.isAccess(access) && callee.definition === undefined ? types.typeOf(access.expression) : undefined;
    if (isEmitter(analysis, receiver) && callee.name !== "emit")
      for (const cell of args.flatMap((each) => flows.cellsOf(each))) analysis.conversions.spread(cell, receiver!);
    return false;
  }
  if (callee.kind === "foreign") {
    if (callee.name === "refresh" && callee.declared?.parentName() === "Timeout")
      counted.cell("refreshes").add(COUNTED);
    return false;
  }
  if (callee.notes.name !== "standard") return false;
  const name = callee.name.split(".").at(-1);
  const { via, result } = callee.note;
  const destinations = (analysis.destinations.get(call) ?? []).filter((each) => anyIn(each) === undefined);
  const madeFor = (node: Node, ...more: TypeInfo[]): void =>
    void analysis.destinations.set(syntax.unwrap(node), [...destinations, ...more]);

  if (name === "emit") connectEmit(analysis, flows, args);
  else if (/^function(Call|Apply|Bind)$/.test(String(via)) && syntax.isAccess(access))
    connectForwarded(analysis, flows, access.expression, args.slice(1), via === "functionApply");
  else if (name === "defineProperty" && args.length === 3) connectDescriptor(analysis, args[1], args[2]);
  else if (name === "constructor" && types.typeOf(call)?.declared?.name.endsWith("Error")) {
    for (const cell of args.flatMap((each) => flows.cellsOf(each))) cell.feeds(counted.input(types.unknown));
  } else if (name === "assign" && args.length > 0 && isNew(args[0])) madeFor(args[0], types.typeOf(call)!);
  else if (name === "fill" && syntax.isAccess(access) && isNew(access.expression) && destinations.length > 0) {
    // `new Array(n).fill(x)` is made for the type that it is given to.
    madeFor(access.expression);
    if (anyIn(types.typeOf(call)) !== undefined) return (flows.flow(args[0], destinations[0].parts[0]), true);
  }
  for (const type of receivedTypes(analysis, call))
    for (const cell of eventCells(analysis, args[0])) analysis.conversions.spread(cell, type);

  const lost = anyIn(types.typeOf(call));
  const isUsed = !ts.isExpressionStatement(call.parent);
  const passesOn = (isUsed && result?.startsWith("fresh") === true) || (typeof via === "string" && PASSES_ON.test(via));
  if (lost !== undefined && passesOn && destinations.length === 0)
    for (const node of args) flows.sites.push({ node, target: lost, conversion: undefined });
  // An interface that shows no handle may hide one, which would be among the values under another type.
  const isValues = /^ObjectConstructor.(values|entries)$/.test(callee.name) && args.length === 1;
  if (isValues && lost === undefined && isUsed && (counted.bits(types.typeOf(call)) & EXPOSES) === 0)
    flows.sites.push(...valuesSites(analysis, args[0]));
  const kept = types.typeOf(call)?.parts.find(({ shape }) => shape === "unknown");
  if (kept !== undefined && name === "constructor" && result === "fresh")
    for (const node of args) flows.sites.push({ node, target: kept, conversion: undefined });
  if (
    (lost ?? (name === "map" ? kept : undefined)) !== undefined &&
    (result !== undefined || /^promise(Then|Catch)$/.test(String(via)))
  ) {
    for (const node of args.filter(syntax.isClosure))
      flows.sites.push({
        node,
        target: undefined,
        conversion: analysis.conversions.convert(types.signatureOf(node).result, (lost ?? kept)!),
      });
  }
  return false;
}

/** TypeScript takes the types of these arguments from the arguments themselves, and so shows no conversion. */
function connectForwarded({ types }: Analysis, flows: Flows, fn: Node, args: Node[], inArray: boolean): void {
  const type = flows.typeOf(fn);
  const signature = type && types.signatures(type).at(-1);
  if (signature?.origin.kind !== "compiled" || args.length === 0) return;
  const list = syntax.unwrap(args[0]);
  const values = !inArray ? args : ts.isArrayLiteralExpression(list) ? list.elements : undefined;
  const parameters = typesOf(signature).slice(1);
  const spread = (node: Node, from: number): void =>
    parameters.slice(from).forEach((each) => flows.flowElements(node, each, "trusted"));
  if (values === undefined) return spread(args[0], 0);
  values.forEach((value, index) => {
    if (ts.isSpreadElement(value)) spread(value.expression, Math.min(index, parameters.length - 1));
    else if (index < signature.arity || signature.hasRest) flows.flow(value, signature.parameter(index), "trusted");
  });
}

/** An instance whose values are taken escapes, as it does where they are typed `any`. */
function valuesSites({ types }: Analysis, node: Node): Site[] {
  const type = types.typeOf(node);
  if (type === undefined || type.shape === "primitive") return [];
  const isNamed = (type.shape === "union" ? type.parts : [type]).some(
    (each) =>
      each.index.length === 0 &&
      each.declared?.origin.package !== "standard" &&
      (each.target ?? each).type.isClassOrInterface(),
  );
  return isNamed ? [{ node, target: types.any, conversion: undefined }] : [];
}

/** Where the platform gives a callback's untyped parameter something that the callback does more than look at. */
export function callbackSites(analysis: Analysis, node: Node, target: TypeInfo | undefined): Site[] {
  const { types, conversions } = analysis;
  const type = types.typeOf(node);
  if (target === undefined || type?.declared?.origin.kind !== "compiled" || type.target !== undefined) return [];
  const actual = types.signatures(type).at(-1);
  const declared = actual && types.signatures(target).at(-1);
  if (actual === undefined || declared === undefined) return [];
  return typesOf(actual)
    .slice(1)
    .flatMap((wanted, index) => {
      const isUntyped = wanted.shape === "any" || wanted.shape === "unknown";
      const conversion =
        isUntyped && (index < declared.arity || declared.hasRest)
          ? conversions.convert(declared.parameter(index), wanted)
          : undefined;
      const definition = conversion && actual.node();
      if (definition === undefined) return [];
      const isDefined = syntax.isFunction(definition) && definition.body !== undefined;
      return isDefined && inspects(analysis, definition, index) ? [] : [{ node, target: undefined, conversion }];
    });
}

export function isEmitter({ notebook }: Analysis, type: TypeInfo | undefined): boolean {
  return notebook.namesOf(type).some((name) => name === "EventEmitter" || name === "EventTarget");
}

function isNew(node: Node): boolean {
  const inner = syntax.unwrap(node);
  return syntax.isLiteralHolder(inner) || syntax.isCall(inner);
}

/** The built-in class whose constructor a subclass's `super(…)`, or its `new` with no constructor, goes straight to. */
export function storingBase(
  analysis: Analysis,
  call: syntax.CallNode,
): { name: string; instance: TypeInfo } | undefined {
  const { types } = analysis;
  let instance = ts.isNewExpression(call) ? types.typeOf(call) : undefined;
  if (syntax.calleeOf(call).kind === K.SuperKeyword) {
    let owner: Node = call;
    while (!syntax.isClass(owner)) owner = owner.parent;
    instance = analysis.instanceOf(owner);
  }
  const base = instance && outsideBases(instance).find(storesArguments);
  if (base === undefined || types.signatureOf(call).origin.package !== "standard") return undefined;
  return { name: base.declared!.name, instance: instance! };
}

/** The cells of what is emitted under this name, and under names that are not known until run time. */
export function eventCells({ counted, types }: Analysis, event: Node | undefined, fact = "emits"): Cell[] {
  const name = event && eventName(types.typeOf(event), event);
  return name === undefined ? [counted.named(fact, "")] : [counted.named(fact, name), counted.named(fact, "*")];
}

/** The cells that emitting this event feeds. */
export function emittedCells({ counted, types }: Analysis, event: Node, fact = "emits"): Cell[] {
  return [counted.named(fact, ""), counted.named(fact, eventName(types.typeOf(event), event) ?? "*")];
}

function eventName(type: TypeInfo | undefined, event: Node): string | undefined {
  if (ts.isStringLiteralLikeNode(event)) return event.text;
  return type?.type.isStringLiteralType() ? type.type.value : undefined;
}

function connectEmit(analysis: Analysis, flows: Flows, [event, ...values]: Node[]): void {
  const { counted, types } = analysis;
  for (const value of values) {
    for (const cell of flows.cellsOf(ts.isSpreadElement(value) ? value.expression : value)) {
      // What is thrown may be emitted as an error, and its listeners only look at it.
      if (cell === counted.cell(types.unknown)) continue;
      for (const emitted of emittedCells(analysis, event)) cell.feeds(emitted);
    }
  }
}

/** The types under which a call that listens to an emitter receives what is emitted. */
export function receivedTypes(analysis: Analysis, call: syntax.CallNode): TypeInfo[] {
  const { types } = analysis;
  const listener = syntax.argumentsOf(call).at(1);
  const type = analysis.notedAt(call)?.note.via === "addListener" ? listener && types.typeOf(listener) : undefined;
  return type === undefined ? [] : types.signatures(type).flatMap((signature) => typesOf(signature).slice(1));
}

/** A getter that is defined at run time may stand behind any property of its name. */
function connectDescriptor({ counted, types }: Analysis, key: Node, descriptor: Node): void {
  const type = types.typeOf(descriptor);
  const getter = type?.declared?.origin.kind === "compiled" ? types.member(type, "get") : undefined;
  const name = ts.isStringLiteralLikeNode(key) ? key.text : "*";
  for (const { result } of getter ? types.signatures(getter.type) : [])
    counted.cell(result).feeds(counted.named("defines", name));
}

/** An assignment can declare a property of a function, or in JavaScript of any object, and the checker then gives its target no type. */
export function retypeExpando(analysis: Analysis, node: Node): void {
  const { types } = analysis;
  if (!syntax.isAccess(node) || types.typeOf(node)?.shape !== "any") return;
  retypeExpando(analysis, node.expression);
  const holder = types.typeOf(node.expression);
  const type = holder && (types.member(holder, syntax.memberName(node) ?? "")?.type ?? holder.index.at(0));
  if (type !== undefined && type.shape !== "any") types.setType(node, type);
}

/** The parameter of a timer's callback that receives the timer's argument in this position. */
export function timerParameter(
  { types, members }: Analysis,
  call: syntax.CallNode,
  index: number,
): TypeInfo | undefined {
  const callback = types.typeOf(syntax.argumentsOf(call)[0]);
  const signature = callback && types.signatures(callback).at(-1);
  const position = index - (/set(Timeout|Interval)$/.test(members.callee(call).name) ? 2 : 1);
  return signature && position >= 0 && (position < signature.arity || signature.hasRest)
    ? signature.parameter(position)
    : undefined;
}
