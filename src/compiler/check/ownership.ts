// The rules that keep ownership knowable: escapes, views, manual frees and moves.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import type { Analysis } from "../classify/analysis.ts";
import { returnsRetained } from "../classify/annotations.ts";
import { hasForeignRoot } from "../classify/bases.ts";
import { movedOperands, movedVariables } from "../classify/consumes.ts";
import { EXPOSES } from "../classify/counted.ts";
import { hasCountedOperand, isBridged } from "../classify/escapes.ts";
import type { FileScopes } from "../classify/scopes.ts";
import { accessesOf, type Graph } from "../ir.ts";
import { Liveness } from "../liveness.ts";
import {
  type CallNode,
  calleeOf,
  isAccess,
  isAssignment,
  isCall,
  isCallee,
  isLiteralHolder,
  keyOf,
  leavesOf,
  rewrap,
  unwrap,
} from "../syntax.ts";
import { checkPlatformUse } from "./platform.ts";
import type { Reporter } from "./report.ts";
import { checkUntypedLibrary } from "./untyped-library.ts";

export function checkOwnership(analysis: Analysis, file: FileScopes, reporter: Reporter): void {
  for (const node of file.nodes.keys()) {
    const escape = analysis.escapes.get(node);
    if (escape !== undefined && escape.kind !== "collected") {
      reporter.report(escape.kind === "hidden-method" ? escape.kind : `escape-${escape.kind}`, node, escape);
    }
    const place = analysis.views.escapes.get(node);
    if (place !== undefined) reporter.report("view-escapes", node, { place });
    checkPlatformUse(analysis, node, reporter);
    if (isCall(node)) checkUntypedLibrary(analysis, node, reporter);
    if (isCall(node)) checkCall(analysis, node, reporter);
    else if (isAccess(node) || ts.isIdentifier(node)) checkValue(analysis, node, reporter);
    else if (ts.isBindingElement(node)) checkElement(analysis, node, reporter);
    else if (isAssignment(node)) checkSetter(analysis, node, reporter);
  }
  for (const binding of file.declared) {
    const type = binding.kind === "using" ? analysis.types.typeOf(binding.node) : undefined;
    const parts = type?.shape === "union" ? type.parts : type === undefined ? [] : [type];
    const freed = parts.find((part) => analysis.notebook.handleOf(part) !== undefined);
    if (freed !== undefined) reporter.report("using-counted", binding.node, { type: analysis.types.text(freed) });
  }
}

function checkCall(analysis: Analysis, call: CallNode, reporter: Reporter): void {
  const callee = analysis.members.callee(call);
  const target = unwrap(calleeOf(call));
  const place = ts.isPropertyAccessExpression(target) ? target.name : call;
  if (callee.kind === "noted") {
    const { manual, refuse } = callee.note;
    if (manual !== undefined) reporter.report("manual-free", place, { name: target.getText() });
    else if (refuse !== undefined && (callee.notes.name !== "standard" || hasCountedOperand(analysis, call))) {
      reporter.report("refused-call", place, { name: target.getText(), advice: refuse });
    }
  } else if (
    (callee.kind === "foreign" || callee.manual) &&
    target.kind !== ts.SyntaxKind.SuperKeyword &&
    !isBridged(analysis, call)
  ) {
    const type = analysis.types.typeOf(call);
    const said = callee.declared?.nodes().some((node) => returnsRetained(node) !== undefined);
    // Manual code follows the conventions for Managed objects, and an instance keeps its own contents.
    const conventional =
      callee.kind === "project" &&
      (ts.isNewExpression(call) ||
        analysis.counted.handlesIn(type).length === 0 ||
        type?.declared?.origin.kind === "manual");
    const isModule = target.kind === ts.SyntaxKind.ImportKeyword || callee.name === "require";
    const isNew = ts.isNewExpression(call) && type !== undefined && analysis.counted.isManaged(type);
    // A wrapper that foreign code makes may keep the handles that pass through it.
    const wraps = callee.kind === "foreign" && analysis.showsHandles(type);
    const isCollected = type !== undefined && hasForeignRoot(analysis, type);
    if (
      (analysis.counted.bits(type) & EXPOSES || wraps) &&
      !isCollected &&
      !said &&
      !conventional &&
      !isModule &&
      !isNew
    ) {
      reporter.report("escape-from-foreign", call, { callee: callee.name, type: analysis.types.text(type!) });
    }
  }
  for (const leaf of movedOperands(analysis, call).flatMap(leavesOf)) {
    if (
      !analysis.isCounted(leaf) ||
      isCall(leaf) ||
      isLiteralHolder(leaf) ||
      ts.isAwaitExpression(leaf) ||
      analysis.notedAt(leaf)?.note.result === "owned"
    )
      continue;
    const binding = analysis.bindingOf(leaf);
    if (binding === undefined || binding.captured || binding.scope.isModule || binding.kind === "this")
      reporter.report("cannot-move", leaf);
    else if (isStoredParameter(analysis, leaf)) reporter.report("cannot-move", leaf);
  }
}

/** The caller checks the owners of a moved parameter, and so cannot see one that the function itself has added. */
function isStoredParameter(analysis: Analysis, leaf: Node): boolean {
  const variables = movedVariables(analysis, leaf);
  if (variables.at(-1)?.kind !== "parameter") return false;
  const stores = (reference: Node): boolean => {
    const { parent } = rewrap(reference);
    if (isAssignment(parent)) return parent.right === rewrap(reference) && isAccess(unwrap(parent.left));
    const noted = isCall(parent) ? analysis.notedAt(parent) : undefined;
    if (noted !== undefined) return noted.notes.name === "standard" && typeof noted.note.via === "string";
    return (
      ts.isArrayLiteralExpression(parent) || ts.isObjectLiteralExpression(parent.parent) || ts.isNewExpression(parent)
    );
  };
  return variables.some(({ references }) =>
    references.some((each) => each.end < leaf.end && !isAccess(rewrap(each).parent) && stores(each)),
  );
}

/** Whether a counted value is read with no bridge cast to say who owns it. */
function isTaken(analysis: Analysis, node: Node): boolean {
  return (analysis.bitsOf(node) & EXPOSES) !== 0 && !isBridged(analysis, node);
}

/** A library's setter may free what it is given, which must then be a value that nothing else has seen. */
function checkSetter(analysis: Analysis, { left, right }: ts.BinaryExpression, reporter: Reporter): void {
  const place = unwrap(left);
  if (!isAccess(place) || !analysis.isCounted(right)) return;
  if (analysis.members.noteAt("read", place)?.note.args?.[0] !== "consumed") return;
  for (const leaf of leavesOf(right)) {
    const isNew = isCall(leaf) || analysis.notedAt(leaf)?.note.result === "owned";
    if (analysis.isCounted(leaf) && !isNew) reporter.report("setter-moves", leaf, { name: place.getText() });
  }
}

/** A pattern reads a property too. */
function checkElement(analysis: Analysis, node: ts.BindingElement, reporter: Reporter): void {
  const source = analysis.types.typeOf(node.parent);
  const name = ts.isObjectBindingPattern(node.parent) ? keyOf(node.propertyName ?? node.name!) : undefined;
  const member = source && name !== undefined ? analysis.types.member(source, name) : undefined;
  if (member === undefined || (analysis.counted.bits(member.type) & EXPOSES) === 0) return;
  const advice = analysis.members.noteFor("read", member.declared, name!, source)?.note.refuse;
  if (advice !== undefined) reporter.report("refused-call", node, { name: name!, advice });
}

/** A property that is read, or a function that is used as a value. */
function checkValue(analysis: Analysis, node: Node, reporter: Reporter): void {
  const type = analysis.types.typeOf(node);
  if (type === undefined || type.shape === "primitive" || isCallee(node)) return;
  const noted = analysis.notedAt(node) ?? analysis.lentFunction(node);
  if (noted?.note.manual !== undefined) reporter.report("manual-free", node, { name: node.getText() });
  else if (noted?.note.refuse !== undefined && (noted.notes.name !== "standard" || isTaken(analysis, node)))
    reporter.report("refused-call", node, { name: node.getText(), advice: noted.note.refuse });
  if (noted !== undefined || type.declared?.isMethod !== true || type.declared.origin.kind === "compiled") return;
  if (
    type.declared.origin.package === "standard" ||
    type.declared.origin.package === "tsarc" ||
    isBridged(analysis, node)
  )
    return;
  const result = analysis.types.signatures(type).at(-1)?.result;
  if (
    analysis.counted.handlesIn(result).length > 0 &&
    !type.declared.nodes().some((each) => returnsRetained(each) === false)
  ) {
    reporter.report("escape-from-foreign", node, { callee: node.getText(), type: analysis.types.text(result!) });
  }
}

/** A variable that a call frees must not be needed afterwards. */
export function checkMoves(graph: Graph, reporter: Reporter): void {
  const consumers = graph.steps.filter((step) => step.consumes !== undefined);
  if (consumers.length === 0) return;
  const accesses = accessesOf(graph);
  for (const step of consumers) {
    for (const [slot, operand] of step.consumes!) {
      const twice = step.reads.filter((each) => each === slot).length > 1;
      if (twice || new Liveness(graph, slot, accesses.get(slot)!).after(step))
        reporter.report("used-after-move", operand, { name: slot.name.slice(1, -1) });
    }
  }
}
