// Follows each typed-array view of a library object. It may live in locals and temporaries, and nowhere else.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import { HIDDEN } from "./counted.ts";
import type { Binding, FileScopes } from "./scopes.ts";

export interface Views {
  /** Every expression whose value is, or may be, a view. */
  expressions: Set<Node>;
  bindings: Set<Binding>;
  /** Where a view gets away, with what it reaches. */
  escapes: Map<Node, string>;
}

/** Members of a typed array that give the same memory. */
const SHARING = new Set([
  "subarray",
  "buffer",
  "fill",
  "sort",
  "reverse",
  "copyWithin",
  "values",
  "entries",
  "valueOf",
]);

/** The view or library object whose memory this expression's own value shows. */
export function viewSource(analysis: Analysis, node: Node): Node | undefined {
  if (!analysis.views.expressions.has(node) || !(syntax.isAccess(node) || syntax.isCall(node))) return undefined;
  const viewed = viewedArgument(analysis, node);
  if (viewed !== undefined) return viewed;
  const access = syntax.isCall(node) ? syntax.unwrap(syntax.calleeOf(node)) : node;
  const first = syntax.isCall(node) ? syntax.argumentsOf(node)[0] : undefined;
  const wraps = first !== undefined && analysis.views.expressions.has(first) && isBuffer(analysis, first);
  return wraps ? first : syntax.isAccess(access) ? access.expression : undefined;
}

/** The argument whose memory a call's result shows. */
function viewedArgument(analysis: Analysis, node: Node): Node | undefined {
  const position = analysis.notedAt(node)?.note.viewOf;
  const argument = position !== undefined && syntax.isCall(node) ? syntax.argumentsOf(node)[position] : undefined;
  return argument && analysis.isCounted(argument) ? argument : undefined;
}

function isBuffer(analysis: Analysis, node: Node): boolean {
  return analysis.notebook.namesOf(analysis.types.typeOf(node)).some((name) => name.startsWith("ArrayBuffer"));
}

/** Whether the closure only runs while the call that it is given to does. */
export function runsOnlyDuringCall(analysis: Analysis, closure: Node): boolean {
  if (!syntax.isClosure(closure) || syntax.isAsync(closure) || syntax.isGenerator(closure)) return false;
  const outer = syntax.rewrap(closure);
  if (syntax.isCallee(closure)) return true;
  const noted = syntax.isCall(outer.parent) ? analysis.notedAt(outer.parent) : undefined;
  const argument = noted?.note.args?.[syntax.argumentsOf(outer.parent as syntax.CallNode).indexOf(outer)];
  return (
    typeof argument === "object" &&
    argument.callback !== undefined &&
    (argument.keep ?? "borrowed") === "borrowed" &&
    typeof noted!.note.via !== "function"
  );
}

export function traceViews(analysis: Analysis, file: FileScopes): void {
  const { views } = analysis;

  /** `blame` is the argument through which the view came into this function, if it did. */
  const bind = (binding: Binding | undefined, at: Node, blame: Node | undefined): void => {
    if (binding === undefined || binding.scope.isModule)
      return void views.escapes.set(blame ?? at, "a module-level variable");
    if (views.bindings.has(binding) && blame === undefined) return;
    views.bindings.add(binding);
    analysis.cellOf(binding).add(HIDDEN);
    for (const reference of binding.references) {
      if (syntax.isTarget(reference)) continue;
      let unit = analysis.fileOf(reference).nodes.get(reference)!;
      while (unit !== binding.scope.unit && staysLocal(unit.node)) unit = unit.parent!;
      if (unit !== binding.scope.unit) views.escapes.set(blame ?? reference, "a closure that can outlive it");
      else follow(reference, blame);
    }
  };

  /** A closure that is passed for the length of a call, or that is only ever called. */
  const staysLocal = (closure: Node): boolean => {
    if (runsOnlyDuringCall(analysis, closure)) return true;
    const name = (ts.isFunctionDeclaration(closure) ? closure : (syntax.rewrap(closure).parent as { name?: Node }))
      .name;
    const binding = name && analysis.bindingOf(name);
    return (
      binding !== undefined &&
      !syntax.isAsync(closure) &&
      !syntax.isGenerator(closure) &&
      binding.references.every(
        (each) => syntax.isCallee(each) && analysis.fileOf(each).nodes.get(each) === binding.scope.unit,
      )
    );
  };

  const followed = new Map<Node | undefined, Set<Node>>();
  const follow = (node: Node, blame: Node | undefined): void => {
    if (!followed.has(blame)) followed.set(blame, new Set());
    if (followed.get(blame)!.has(node)) return;
    followed.get(blame)!.add(node);
    views.expressions.add(node);
    const { parent } = node;
    const escape = (place: string): void =>
      void views.escapes.set(blame ?? node, blame === undefined ? place : "a parameter that is kept");
    if (syntax.isAssignment(parent) && parent.right === node) {
      const target = syntax.unwrap(parent.left);
      if (ts.isIdentifier(target)) bind(analysis.bindingOf(target), node, blame);
      else if (syntax.isAccess(target)) escape("a field");
    }
    if (syntax.branchesOf(parent)?.includes(node) || ts.isAwaitExpression(parent)) follow(parent, blame);
    else if (ts.isVariableDeclaration(parent) || ts.isParameterDeclaration(parent) || ts.isBindingElement(parent)) {
      if (parent.name !== undefined && ts.isIdentifier(parent.name)) bind(analysis.bindingOf(parent.name), node, blame);
      else if (parent.name !== undefined && ts.isObjectBindingPattern(parent.name)) {
        if (parent.name.elements.some((each) => syntax.keyOf(each.propertyName ?? each.name!) === "buffer"))
          escape("a pattern");
      }
    } else if (syntax.isAccess(parent)) {
      const name = parent.expression === node ? syntax.memberName(parent) : undefined;
      if (name !== undefined && SHARING.has(name))
        follow(syntax.isCallee(parent) ? syntax.rewrap(parent).parent : parent, blame);
    } else if (syntax.isCall(parent)) pass(parent, node, blame, escape);
    else if (
      ts.isArrayLiteralExpression(parent) ||
      ts.isPropertyAssignment(parent) ||
      ts.isShorthandPropertyAssignment(parent)
    ) {
      // A literal that is made only to be handed to a library is as brief as the view.
      const literal = ts.isArrayLiteralExpression(parent) ? parent : parent.parent;
      const call = literal.parent;
      if (syntax.isCall(call) && analysis.members.callee(call).kind !== "project") follow(literal, blame);
      else escape("a field");
    } else if (ts.isPropertyDeclaration(parent)) escape("a field");
    else if (
      ts.isReturnStatement(parent) ||
      ts.isYieldExpression(parent) ||
      ts.isArrowFunction(parent) ||
      ts.isThrowStatement(parent)
    ) {
      if (!ts.isYieldExpression(parent) || parent.asteriskToken === undefined) escape("a result");
    } else if (ts.isExportAssignment(parent) || ts.isJsxExpression(parent)) escape("a field");
  };

  const pass = (call: syntax.CallNode, node: Node, blame: Node | undefined, escape: (place: string) => void): void => {
    const callee = analysis.members.callee(call);
    const index = syntax.argumentsOf(call).indexOf(node);
    if (callee.kind === "project") {
      const parameter = callee.definition && syntax.parametersOf(callee.definition)[index];
      if (callee.manual || (callee.definition !== undefined && parameter === undefined)) return;
      if (parameter === undefined) return escape("a function that may keep it");
      if (parameter.dotDotDotToken !== undefined || syntax.isParameterProperty(parameter))
        return escape("a parameter that is kept");
      if (ts.isIdentifier(parameter.name)) bind(analysis.bindingOf(parameter.name), node, blame ?? node);
    } else if (
      isBuffer(analysis, node) &&
      index === 0 &&
      /Array$|^(DataView|Buffer)$/.test(analysis.notebook.namesOf(analysis.types.typeOf(call))[0] ?? "")
    )
      follow(call, blame);
    else if (callee.kind === "noted") {
      const argument = callee.note.args?.[index] ?? callee.note.rest;
      const keep = (typeof argument === "object" ? argument.keep : argument) ?? "borrowed";
      if (
        keep.startsWith("kept") ||
        keep === "collected" ||
        (typeof callee.note.via === "string" && callee.notes.name === "standard")
      )
        escape("a parameter that is kept");
    }
  };

  for (const node of file.nodes.keys()) {
    if (node.kind === K.BindingElement) {
      const { name, propertyName } = node as ts.BindingElement;
      const binding = name && analysis.bindingOf(name);
      if (
        binding !== undefined &&
        patternNote(analysis, node.parent, syntax.keyOf(propertyName ?? name!))?.note.result === "view"
      )
        bind(binding, node, undefined);
    } else if (analysis.notedAt(node)?.note.result === "view" || viewedArgument(analysis, node))
      follow(node, undefined);
  }
}

/** The note for the property that an object pattern reads from a library object. */
export function patternNote(
  analysis: Analysis,
  pattern: Node,
  key: string | undefined,
): ReturnType<Analysis["notedAt"]> {
  const type = pattern.kind === K.ObjectBindingPattern ? analysis.types.typeOf(pattern) : undefined;
  const alternatives = type === undefined ? [] : type.shape === "union" ? [type, ...type.parts] : [type];
  const source = alternatives.find((each) => analysis.notebook.handleOf(each) !== undefined);
  if (source === undefined || key === undefined) return undefined;
  const member = analysis.types.member(source, key);
  return member && member.type.shape !== "primitive"
    ? analysis.members.noteFor("read", member.declared, key, source)
    : undefined;
}
