// Parameters. Arguments are borrowed, so most need nothing; a function that can suspend owns them from the call.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { taggedConsumes } from "../classify/annotations.ts";
import type { Binding } from "../classify/scopes.ts";
import { assign, type Code, form, NOTHING, type Span } from "../ir/code.ts";
import type { Slot } from "../ir/graph.ts";
import { owning, runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import { type Builder, uncounted, type Value } from "./builder.ts";
import { lower } from "./expressions.ts";
import { lowerAlone } from "./functions.ts";
import { allElements, movedDeclaration, needsSource, patternCode } from "./patterns.ts";
import { captured, variableSlot, writeVariable } from "./variables.ts";

export interface Given {
  name: string;
  isRest: boolean;
}

export interface Parameters {
  children: [Node | Span, Code][];
  /** Operations that run at the call. */
  entry: Code[];
  /** Lowers the patterns and defaults that have moved into the body. */
  moved(): Code;
  /** Whether anything has to run at the start of the body, even if the function needs no frame. */
  moves: boolean;
  /** The names that have the arguments as the body starts. There are none if a default has made something counted. */
  given: Given[] | undefined;
  /** Whether the list is no longer as it was written. */
  isRewritten: boolean;
}

/**
 * A default that stays in the list runs before its function has a frame. So it gets a frame of its own, and parks its
 * value for the function to take.
 */
function lowerDefault(b: Builder, node: Node, announced: boolean): Value {
  const counted = b.analysis.isCounted(node);
  // What the default calls must not take the announcement that is meant for its function.
  const calls = announced && syntax.contains(node, (each) => syntax.isCall(each) || syntax.isAccess(each));
  const code = lowerAlone(b.file, b.unit, node, calls, (inner) => {
    const value = lower(inner, node);
    inner.use([value]);
    return counted ? runtime("parked", value.code) : value.code;
  });
  return uncounted(calls ? runtime("park", code) : code);
}

/** Whether a later default uses one of the pattern's names. */
function isUsedInList({ analysis }: Builder, node: syntax.FunctionNode, pattern: Node): boolean {
  const references = syntax.boundNames(pattern).flatMap((each) => analysis.bindingOf(each)!.references);
  return references.some((each) => each.pos >= pattern.end && each.end <= node.parameters.end);
}

/** The position from which defaults and patterns move into the body, where the frame can own what they make. */
function firstToMove(b: Builder, node: syntax.FunctionNode): number {
  const { analysis } = b;
  const parameters = syntax.parametersOf(node);
  const first = parameters.findIndex(({ name, initializer }) => {
    const defaults = [
      initializer,
      ...(syntax.isPattern(name) ? allElements(name).map(({ fallback }) => fallback) : []),
    ];
    return (
      defaults.some((each) => each !== undefined && analysis.isCounted(each)) ||
      (syntax.isPattern(name) && needsSource(b, name))
    );
  });
  // A generator evaluates defaults before its body starts, and TypeScript stores parameter properties first too.
  if (first < 0 || syntax.isGenerator(node) || parameters.slice(first).some(syntax.isParameterProperty))
    return Infinity;
  // In the body, a name may mean something else.
  const scopes = [node, node.body!].flatMap((each) => [...(b.file.scopes.scopes.get(each)?.bindings.values() ?? [])]);
  const inner = new Set(
    scopes.flatMap(({ kind, name }) => (/^(const|let|var|using|function|class)$/.test(kind) ? [name] : [])),
  );
  let clashes = false;
  for (const parameter of parameters.slice(first))
    syntax.walk(
      parameter,
      (each) => void (clashes ||= ts.isIdentifier(each) && b.file.scopes.nodes.has(each) && inner.has(each.text)),
    );
  return clashes ? Infinity : first;
}

/** `if (name === void 0) name = initializer;`. `store` makes the parameter's slot own the value. */
function movedDefault(b: Builder, name: string, initializer: Node, store: (value: Value, code: Code) => Code): Code {
  const code = b.maybe(() =>
    b.full(initializer, () => {
      const value = lower(b, initializer);
      return store(value, assign(name, value.code));
    }),
  );
  return form("when", form("binary", name, "===", NOTHING), code);
}

/** Whether evaluating the expression again would do no harm. */
function isInert(node: Node): boolean {
  return !syntax.contains(node, (each) => syntax.isCall(each) || syntax.isAccess(each) || syntax.isClosure(each));
}

/** Whether the node suspends its function other than by an `await` expression. */
function awaitsUnseen(node: Node): boolean {
  if (ts.isForOfStatement(node)) return node.awaitModifier !== undefined;
  return ts.isVariableDeclarationList(node) && (node.flags & ts.NodeFlags.AwaitUsing) === ts.NodeFlags.AwaitUsing;
}

/** The entry points that make a slot own an argument or a capture. */
type Holding = "retain" | "retainBox" | "fresh" | "unpark" | "consumed";

export function lowerParameters(b: Builder, node: syntax.FunctionNode, announced: boolean): Parameters {
  const { analysis } = b;
  const children: Parameters["children"] = [];
  const entry: Code[] = [];
  const moved: (() => Code)[] = [];
  const parameters = syntax.parametersOf(node);
  const consumed = parameters.length > 0 ? taggedConsumes(node) : [];
  const defaulted: Code[] = [];
  // Nothing may run between an offer and the function's first act, and only its parameters may name its arguments.
  const takesOffers =
    parameters.every(({ name, initializer }) => ts.isIdentifier(name) && initializer === undefined) &&
    b.unit.args === undefined;
  const firstMoved = firstToMove(b, node);

  const onlyAwaits = syntax.isAsync(node) && !syntax.isGenerator(node) && !syntax.contains(node.body!, awaitsUnseen);
  const hold = (name: Code, slot: Slot, entryPoint: Holding, place: Node): void => {
    const code =
      entryPoint === "retain" && onlyAwaits
        ? b.load(place, slot, { code: name, keepers: [], isLent: true }, false).code
        : b.fill(slot, owning(entryPoint, name), place);
    // Defaults are parked in order, so they are taken back in reverse.
    if (entryPoint === "unpark") defaulted.unshift(code);
    else entry.push(code);
  };
  const own = (binding: Binding, entryPoint: Holding): void =>
    hold(binding.name, variableSlot(b, binding), entryPoint, binding.node);

  if (b.graph.suspends) {
    const self = b.unit.self !== undefined && analysis.owns(b.unit.self) ? [b.unit.self] : [];
    const named = [...(b.file.scopes.scopes.get(node)?.bindings.values() ?? [])].filter(
      (binding) => binding.kind === "self" && binding.references.length > 0 && analysis.owns(binding),
    );
    for (const binding of [...self, ...named, ...analysis.capturesOf(b.unit)]) {
      hold(
        captured(b, binding).code,
        variableSlot(b, binding),
        analysis.isBoxed(binding) ? "retainBox" : "retain",
        node,
      );
    }
  }

  parameters.forEach((parameter, index) => {
    const { name, initializer } = parameter;
    const movesDefault = initializer !== undefined && index >= firstMoved;
    if (syntax.isPattern(name) && (index >= firstMoved || (needsSource(b, name) && !isUsedInList(b, node, name)))) {
      const given = b.name(`p${index + 1}`);
      const slot = analysis.isCounted(name) ? b.slot("variable", "an argument", analysis.bitsOf(name)) : undefined;
      const isParked = initializer !== undefined && !movesDefault && analysis.isCounted(initializer);
      if (slot !== undefined)
        hold(given, slot, parameter.dotDotDotToken ? "fresh" : isParked ? "unpark" : "retain", name);
      children.push([name, given]);
      if (movesDefault)
        moved.push(() =>
          movedDefault(b, given, initializer, (value, code) =>
            slot === undefined ? code : b.store(initializer, slot, value, code),
          ),
        );
      moved.push(() => movedDeclaration(b, "var", name, { code: given, keepers: slot === undefined ? [] : [slot] }));
    } else {
      if (syntax.isPattern(name))
        children.push([name, patternCode(b, name, [], (inner) => lowerDefault(b, inner, announced))]);
      else if (movesDefault) {
        const binding = analysis.bindingOf(name)!;
        moved.push(() =>
          movedDefault(b, binding.name, initializer, (value, code) =>
            writeVariable(b, initializer, binding, value, code, false),
          ),
        );
      }
      for (const binding of syntax.boundNames(name).map((each) => analysis.bindingOf(each)!)) {
        if (analysis.holds(binding) && analysis.qualifier(binding) === "Autoreleasing")
          entry.push(runtime("autoreleasing", binding.name));
        if (analysis.holds(binding) && binding.unseen) entry.push(runtime("escape", binding.name));
        if (!analysis.owns(binding)) continue;
        const element = binding.node.parent as ts.BindingElement;
        if (element.dotDotDotToken !== undefined) own(binding, "fresh");
        else if (consumed.includes(index)) own(binding, "consumed");
        else if (movesDefault) own(binding, "retain");
        else if (element.initializer !== undefined && analysis.isCounted(element.initializer)) own(binding, "unpark");
        else if (b.graph.suspends || analysis.isBoxed(binding)) own(binding, "retain");
        else if (binding.node !== name)
          entry.push(b.load(binding.node, variableSlot(b, binding), uncounted(binding.name), true).code);
        else {
          const slot = variableSlot(b, binding, binding.reassigned ? "variable" : "parameter");
          if (takesOffers)
            entry.push(
              b.step(name, { kind: "parameter", uses: [], access: "any", slot, position: index, value: binding.name }),
            );
        }
      }
    }
    if (initializer !== undefined)
      children.push([initializer, movesDefault ? "void 0" : lowerDefault(b, initializer, announced).code]);
  });
  const { args } = b.unit;
  if (args !== undefined && analysis.owns(args)) own(args, "fresh");

  const given = parameters.map(({ name, initializer, dotDotDotToken }, index): Given | undefined => {
    const isMoved = index >= firstMoved;
    if (!isMoved && initializer !== undefined && (analysis.isCounted(initializer) || !isInert(initializer)))
      return undefined;
    const text = ts.isIdentifier(name) ? name.text : children.find(([child]) => child === name)?.[1];
    return typeof text === "string" ? { name: text, isRest: dotDotDotToken !== undefined } : undefined;
  });

  return {
    given: given.every((name) => name !== undefined) ? given : undefined,
    isRewritten: moved.length > 0,
    children,
    entry: [...defaulted, ...entry],
    moved: () => moved.map((lowerIt) => lowerIt()),
    moves:
      moved.length > 0 ||
      [...b.file.scopes.scopes.get(node)!.bindings.values()].some((each) => each.unseen && analysis.holds(each)),
  };
}
