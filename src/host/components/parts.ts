// Divides a component's script into the parts that tsarc compiles, and the rest, which is left for the framework.
// The rest holds the top-level variables and the macros. To the compiler it is foreign code, so whatever it is given
// becomes GC-owned: such a variable belongs to one instance, and the template can read or replace it at any time.
import * as ts from "typescript/ast";
import { type Framework, isAssigned, isMember, isTransparent } from "./frameworks.ts";

export interface Part {
  node: ts.Node;
  /** A top-level declaration, a function or any other expression, which is compiled as the body of a function. */
  kind: "declaration" | "function" | "value";
  usesThis: boolean;
}

export interface Division {
  /** In source order. */
  parts: Part[];
  /** What the rest declares. */
  foreignNames: Set<string>;
}

export function divide(script: ts.SourceFile, framework: Framework): Division {
  const isFixed = framework.fixedIn(script, new Set(script.statements.flatMap(declaredNames)));
  const imported = new Set(script.statements.filter(ts.isImportDeclaration).flatMap(declaredNames));
  const isSealed = (node: ts.Node): boolean => !contains(node, isFixed);
  let declarations = script.statements.filter((statement) => isDeclaration(statement) && isSealed(statement));

  for (;;) {
    const division: Division = { parts: [], foreignNames: new Set() };
    const visit = (node: ts.Node): void => {
      if (ts.isTypeNode(node) || ts.isExportDeclaration(node) || framework.isOpaque(node)) return;
      if (declarations.includes(node as ts.Statement))
        division.parts.push({ node, kind: "declaration", usesThis: false });
      else if (isValue(node) && isSealed(node) && !reaches(node, needsItsFunction)) {
        const usesThis = reaches(node, ({ kind }) => kind === ts.SyntaxKind.ThisKeyword);
        const kind = isFunction(node) && !usesThis ? "function" : "value";
        if (contains(node, (inner) => mayCount(inner, imported))) division.parts.push({ node, kind, usesThis });
      } else {
        for (const name of declaredNames(node)) division.foreignNames.add(name);
        if (!ts.isImportDeclaration(node)) node.forEachChild(visit);
      }
    };
    script.forEachChild(visit);
    // The parts are compiled side by side, where a name can have only one meaning.
    const unshadowed = declarations.filter(
      (node) => !declaredNames(node).some((name) => division.foreignNames.has(name)),
    );
    if (unshadowed.length === declarations.length) return division;
    declarations = unshadowed;
  }
}

/** The names of the values that `node` itself declares. */
export function declaredNames(node: ts.Node): string[] {
  if (ts.isVariableStatement(node)) return node.declarationList.declarations.flatMap(declaredNames);
  if (ts.isImportDeclaration(node)) {
    const { name, namedBindings: bindings, phaseModifier } = node.importClause ?? {};
    if (phaseModifier === ts.SyntaxKind.TypeKeyword) return [];
    const named = !bindings
      ? []
      : ts.isNamespaceImport(bindings)
        ? [bindings]
        : bindings.elements.filter((one) => !one.isTypeOnly);
    return [...(name ? [name.text] : []), ...named.map((binding) => binding.name.text)];
  }
  const declares = [
    ts.isVariableDeclaration,
    ts.isParameterDeclaration,
    ts.isBindingElement,
    ts.isFunctionDeclaration,
    ts.isFunctionExpression,
    ts.isClassDeclaration,
    ts.isClassExpression,
    ts.isEnumDeclaration,
  ];
  const { name } = node as { name?: ts.Node };
  if (!name || !declares.some((is) => is(node))) return [];
  if (ts.isIdentifier(name)) return name.text === "this" ? [] : [name.text];
  return (name as ts.ObjectBindingPattern).elements.flatMap(declaredNames);
}

export function isFunction(node: ts.Node): boolean {
  return ts.isArrowFunction(node) || ts.isFunctionExpression(node);
}

function isDeclaration(node: ts.Node): boolean {
  const kinds = [
    ts.isImportDeclaration,
    ts.isFunctionDeclaration,
    ts.isClassDeclaration,
    ts.isInterfaceDeclaration,
    ts.isTypeAliasDeclaration,
  ];
  return kinds.some((is) => is(node));
}

/** Whether a call that gives the same value could stand in the place of `node`. */
function isValue(node: ts.Node): boolean {
  const { parent } = node;
  if (!ts.isExpression(node) || ts.isSpreadElement(node) || ts.isOmittedExpression(node) || isAssigned(node))
    return false;
  const { name, propertyName, label } = parent as Partial<Record<"name" | "propertyName" | "label", ts.Node>>;
  if (node === name || node === propertyName || node === label) return false;
  if (isTransparent(parent) && !isValue(parent)) return false;
  // A method needs its receiver, and the rest of an optional chain needs its start.
  const isCallee = ts.isTaggedTemplateExpression(parent)
    ? parent.tag === node
    : (ts.isCallExpression(parent) || ts.isNewExpression(parent)) && parent.expression === node;
  if (isCallee) return false;
  if (!isMember(parent) || parent.expression !== node) return !isInJsx(parent);
  // The framework must see which variable an assignment changes.
  return (node.flags & ts.NodeFlags.OptionalChain) === 0 && !isAssignedThrough(parent);
}

function isAssignedThrough(member: ts.Node): boolean {
  const { parent } = member;
  return (
    isAssigned(member) ||
    ((isMember(parent) || isTransparent(parent)) && parent.expression === member && isAssignedThrough(parent))
  );
}

/** Tags and children are not places for a call. */
function isInJsx(parent: ts.Node): boolean {
  return (
    ts.isJsxOpeningLikeElement(parent) ||
    ts.isJsxClosingElement(parent) ||
    ts.isJsxElement(parent) ||
    ts.isJsxFragment(parent) ||
    ts.isJsxAttribute(parent)
  );
}

/** Whether evaluating `node` can make a counted value, or read one that compiled code owns. */
function mayCount(node: ts.Node, imported: ReadonlySet<string>): boolean {
  if (ts.isIdentifier(node)) return imported.has(node.text);
  const kinds = [
    ts.isCallExpression,
    ts.isNewExpression,
    ts.isTaggedTemplateExpression,
    isMember,
    isFunction,
    ts.isMethodDeclaration,
  ];
  return kinds.some((is) => is(node));
}

/** Whether `node` would mean something else inside a new function. */
function needsItsFunction(node: ts.Node): boolean {
  return (
    ts.isAwaitExpression(node) ||
    ts.isYieldExpression(node) ||
    ts.isPrivateIdentifier(node) ||
    node.kind === ts.SyntaxKind.SuperKeyword ||
    (ts.isMetaProperty(node) && node.name.text === "target") ||
    (ts.isIdentifier(node) && node.text === "arguments")
  );
}

function contains(node: ts.Node, test: (node: ts.Node) => boolean): boolean {
  return test(node) || node.forEachChild((child) => contains(child, test)) === true;
}

/** Like `contains`, but leaves out what an inner function or class gives a meaning of its own. */
function reaches(node: ts.Node, test: (node: ts.Node) => boolean): boolean {
  if (ts.isArrowFunction(node)) {
    return (
      node.forEachChild((child) => reaches(child, (inner) => !ts.isAwaitExpression(inner) && test(inner))) === true
    );
  }
  if (ts.isClassLikeDeclaration(node)) return false;
  if (ts.isFunctionLikeDeclaration(node))
    return contains(node, (inner) => ts.isPrivateIdentifier(inner) && test(inner));
  return test(node) || node.forEachChild((child) => reaches(child, test)) === true;
}
