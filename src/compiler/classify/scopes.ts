// Variables, the functions that own them, and what each function captures.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import {
  boundNames,
  branchesOf,
  type CallNode,
  hasModifier,
  isCall,
  isClass,
  isClosure,
  isErased,
  isFunction,
  isTarget,
  rewrap,
  unwrap,
  walk,
} from "../syntax.ts";
import { FileMap } from "../types/node-map.ts";
import { findAliases } from "./aliases.ts";
import { findExported, findUnseen } from "./reach.ts";
import { silencedIn } from "./silenced.ts";

export interface Binding {
  name: string;
  kind:
    | "const"
    | "let"
    | "var"
    | "using"
    | "parameter"
    | "catch"
    | "function"
    | "class"
    | "self"
    | "this"
    | "arguments"
    | "import";
  /** The declared name; for `this`, its first mention. */
  node: Node;
  declaration: Node;
  scope: Scope;
  references: Node[];
  reassigned: boolean;
  captured: boolean;
  /** A closure that captures the variable is made before the variable has its value. */
  capturedEarly: boolean;
  /** The variable's module exports it, in any of the forms that ES modules have. */
  exported: boolean;
  /** The variable is used where no counting can be put: in a `with`, by `eval`, or in the list that declares it. */
  unseen: boolean;
}

export interface Scope {
  node: Node;
  parent: Scope | undefined;
  unit: Unit;
  bindings: Map<string, Binding>;
  /** The scope's variables live as long as the module. */
  isModule: boolean;
}

/** Code that runs with a frame of its own: a module, a function, a field initialiser or a static block. */
export interface Unit {
  node: Node;
  parent: Unit | undefined;
  captures: Set<Binding>;
  self: Binding | undefined;
  /** The unit's `arguments`, if anything mentions that. */
  args?: Binding;
  /** A store to the unit's `arguments` changes a parameter, or the other way round. */
  aliases?: boolean;
  /** The nodes that have a type and are directly in this unit. */
  typed: Node[];
}

export interface FileScopes {
  source: ts.SourceFile;
  /** The file is TypeScript that is held to its types, so what they call a primitive is one. */
  isTyped: boolean;
  /** The top-level statements whose types may be false all the same, because a comment silences an error about them. */
  silenced: Node[];
  scopes: Map<Node, Scope>;
  units: Map<Node, Unit>;
  /** For each declared name, each reference and each `this`. */
  bindings: FileMap<Binding>;
  declared: Binding[];
  /** Every node that runs, in source order, with its unit. */
  nodes: FileMap<Unit>;
  /** The calls among `nodes`. */
  calls: CallNode[];
}

const BLOCKS = new Set([
  K.Block,
  K.CaseBlock,
  K.ForStatement,
  K.ForOfStatement,
  K.ForInStatement,
  K.CatchClause,
  K.ModuleBlock,
]);
const TYPED = new Set([
  K.ThisKeyword,
  K.SuperKeyword,
  K.PropertyAccessExpression,
  K.ElementAccessExpression,
  K.CallExpression,
  K.NewExpression,
  K.TaggedTemplateExpression,
  K.ArrayLiteralExpression,
  K.ObjectLiteralExpression,
  K.ArrowFunction,
  K.FunctionExpression,
  K.ClassExpression,
  K.ClassDeclaration,
  K.ConditionalExpression,
  K.BinaryExpression,
  K.AwaitExpression,
  K.YieldExpression,
  K.AsExpression,
  K.TypeAssertionExpression,
  K.NonNullExpression,
  K.ParenthesizedExpression,
  K.SatisfiesExpression,
  K.ExpressionWithTypeArguments,
  K.PropertyDeclaration,
  K.MethodDeclaration,
  K.ObjectBindingPattern,
  K.ArrayBindingPattern,
]);

/** Arithmetic and comparisons need no type, and the checker would go over a long sum again for each of its terms. */
function givesPrimitive(node: Node): boolean {
  return node.kind === K.BinaryExpression && branchesOf(node) === undefined;
}

function isReference(node: Node): boolean {
  const parent = node.parent as Node & { name?: Node; propertyName?: Node; label?: Node; expression?: Node };
  if (parent.kind === K.ShorthandPropertyAssignment || parent.expression === node) return true;
  return (
    parent.name !== node && parent.propertyName !== node && parent.label !== node && parent.kind !== K.JsxNamespacedName
  );
}

function listKind({ flags }: Node): Binding["kind"] {
  if (flags & ts.NodeFlags.Using) return "using";
  return flags & ts.NodeFlags.Const ? "const" : flags & ts.NodeFlags.Let ? "let" : "var";
}

/** The function or class that a binding names for good. */
export function definitionOf(binding: Binding): Node | undefined {
  const { kind, declaration } = binding;
  if (binding.reassigned) return undefined;
  if (kind === "function" || kind === "class" || kind === "self") return declaration;
  if (!ts.isVariableDeclaration(declaration) || declaration.name !== binding.node) return undefined;
  const value = declaration.initializer && unwrap(declaration.initializer);
  return value !== undefined && (isClosure(value) || isClass(value)) ? value : undefined;
}

/** The name of the namespace that exports a variable. It is a property too, which code outside can store to. */
export function namespaceOf({ kind, scope, declaration }: Binding): string | undefined {
  if (scope.node.kind !== K.ModuleBlock || (kind !== "let" && kind !== "var")) return undefined;
  const exported = hasModifier(declaration.parent.parent, K.ExportKeyword);
  return exported ? (scope.node.parent as ts.ModuleDeclaration).name.text : undefined;
}

/** The specifier of the module that an import comes from. */
export function specifierOf({ declaration }: Binding): Node | undefined {
  let statement = declaration;
  while (statement.parent.parent !== undefined) statement = statement.parent;
  return (statement as { moduleSpecifier?: Node }).moduleSpecifier;
}

export function resolveScopes(source: ts.SourceFile): FileScopes {
  const file: FileScopes = {
    source,
    isTyped: false,
    silenced: [],
    scopes: new Map(),
    units: new Map(),
    bindings: new FileMap(source),
    declared: [],
    nodes: new FileMap(source),
    calls: [],
  };
  const references: { node: Node; scope: Scope }[] = [];

  const openScope = (node: Node, parent: Scope | undefined, unit: Unit, isModule = false): Scope => {
    const scope: Scope = { node, parent, unit, bindings: new Map(), isModule };
    file.scopes.set(node, scope);
    return scope;
  };
  const openUnit = (node: Node, parent: Unit | undefined): Unit => {
    const unit: Unit = { node, parent, captures: new Set(), self: undefined, typed: [] };
    file.units.set(node, unit);
    return unit;
  };
  const declare = (scope: Scope, node: Node, name: string, kind: Binding["kind"], declaration: Node): Binding => {
    let binding = scope.bindings.get(name);
    if (binding !== undefined && binding.kind !== "self") binding.reassigned ||= kind === "var";
    else {
      binding = {
        name,
        kind,
        node,
        declaration,
        scope,
        references: [],
        reassigned: kind === "var",
        captured: false,
        capturedEarly: false,
        exported: false,
        unseen: false,
      };
      binding.reassigned ||= namespaceOf(binding) !== undefined;
      scope.bindings.set(name, binding);
      file.declared.push(binding);
    }
    file.bindings.set(node, binding);
    if (kind !== "this" && kind !== "arguments" && kind !== "import") scope.unit.typed.push(node);
    return binding;
  };
  const declareAll = (scope: Scope, name: Node | undefined, kind: Binding["kind"], declaration: Node): void => {
    for (const each of boundNames(name)) declare(scope, each, each.text, kind, declaration);
  };
  const declareImports = (node: Node, scope: Scope): void => {
    const { name } = node as { name?: Node };
    if (name !== undefined) declareAll(scope, name, "import", node);
    node.forEachChild((child) => declareImports(child, scope));
  };

  /** Returns the scope of the node's children, if they matter. */
  const visit = (node: Node, scope: Scope): Scope | void => {
    const { kind } = node;
    const { unit } = scope;
    if (kind === K.ImportDeclaration || kind === K.ImportEqualsDeclaration) return declareImports(node, scope);
    file.isTyped ||=
      (kind >= K.FirstTypeNode && kind <= K.LastTypeNode) || (node as { type?: Node }).type !== undefined;
    if (isErased(node)) return;
    if (kind === K.Identifier) {
      if (!isReference(node)) return;
      references.push({ node, scope });
      unit.typed.push(node);
    } else if (kind === K.ThisKeyword || kind === K.SuperKeyword) references.push({ node, scope });
    if (TYPED.has(kind) && !givesPrimitive(node)) unit.typed.push(node);
    file.nodes.set(node, unit);
    if (isCall(node)) file.calls.push(node);

    let inner = scope;
    if (ts.isVariableDeclaration(node)) {
      const variable = ts.isCatchClause(node.parent) ? "catch" : listKind(node.parent);
      let home = scope;
      while (variable === "var" && !home.isModule && home.node !== unit.node) home = home.parent!;
      declareAll(home, node.name, variable, node);
    } else if (ts.isParameterDeclaration(node)) {
      if (!ts.isIdentifier(node.name) || node.name.text !== "this") declareAll(scope, node.name, "parameter", node);
    } else if (isClass(node)) {
      if (kind === K.ClassExpression) inner = openScope(node, scope, unit);
      declareAll(inner, node.name, kind === K.ClassExpression ? "self" : "class", node);
    } else if (isFunction(node) || kind === K.PropertyDeclaration || kind === K.ClassStaticBlockDeclaration) {
      inner = openScope(node, scope, openUnit(node, unit));
      if (ts.isFunctionDeclaration(node)) declareAll(scope, node.name, "function", node);
      else if (ts.isFunctionExpression(node)) declareAll(inner, node.name, "self", node);
    } else if (ts.isModuleDeclaration(node)) declareAll(scope, node.name, "const", node);
    else if (BLOCKS.has(kind)) inner = openScope(node, scope, unit, kind === K.ModuleBlock);
    return inner;
  };

  const top = openScope(source, undefined, openUnit(source, undefined), true);
  const ancestors: Node[] = [source];
  const inside = [top];
  walk(source, (node) => {
    if (node === source) return true;
    for (; ancestors.at(-1) !== node.parent; ancestors.pop()) inside.pop();
    const scope = inside.at(-1)!;
    // A computed name and a decorator run outside the member.
    const outside =
      (node.kind === K.ComputedPropertyName || node.kind === K.Decorator) && scope.unit.node === node.parent;
    const inner = visit(node, outside ? scope.parent! : scope);
    if (inner === undefined) return false;
    ancestors.push(node);
    inside.push(inner);
    return true;
  });

  const resolved: [Binding, Unit][] = [];
  const unresolved: { node: ts.Identifier; scope: Scope }[] = [];
  for (const { node, scope } of references) {
    const { unit } = scope;
    let binding: Binding | undefined;
    if (ts.isIdentifier(node)) {
      const { text } = node;
      // A function has its own `arguments`, whatever those around it declare.
      const end = text === "arguments" ? file.scopes.get(homeOf(unit).node)?.parent : undefined;
      for (let each: Scope | undefined = scope; each && each !== end && binding === undefined; each = each.parent)
        binding = each.bindings.get(text);
      if (binding === undefined && text === "arguments" && homeOf(unit).parent !== undefined) {
        const home = homeOf(unit);
        binding = home.args ??= declare(file.scopes.get(home.node)!, node, text, "arguments", home.node);
      }
      if (binding === undefined) unresolved.push({ node, scope });
      if (binding !== undefined && (isTarget(node) || isWrittenBack(node, top))) binding.reassigned = true;
    } else {
      const home = homeOf(unit);
      binding = home.self ??= declare(file.scopes.get(home.node)!, node, "this", "this", home.node);
    }
    if (binding === undefined) continue;
    binding.references.push(node);
    file.bindings.set(node, binding);
    if (!binding.scope.isModule && binding.scope.unit !== unit) resolved.push([binding, unit]);
  }
  for (const [binding, user] of resolved) {
    let outermost = user;
    for (let unit = user; unit !== binding.scope.unit; unit = unit.parent!) (outermost = unit).captures.add(binding);
    binding.captured = true;
    binding.capturedEarly ||= isEarly(binding, outermost.node);
  }
  file.isTyped &&= /\.[cm]?tsx?$/.test(source.fileName) && !source.text.includes("@ts-nocheck");
  if (file.isTyped) file.silenced = silencedIn(file);
  findExported(file);
  findUnseen(file, unresolved);
  findAliases(file);
  return file;
}

/** The unit whose `this` and `arguments` a unit has. */
function homeOf(unit: Unit): Unit {
  while (unit.node.kind === K.ArrowFunction) unit = unit.parent!;
  return unit;
}

/** Whether the node is the variable of an `out(…)`, under whatever name `out` was imported. */
function isWrittenBack(node: Node, top: Scope): boolean {
  const call = rewrap(node).parent;
  if (!ts.isCallExpression(call) || call.arguments.length !== 1 || unwrap(call.arguments[0]) !== node) return false;
  const callee = unwrap(call.expression);
  if (!ts.isIdentifier(callee)) return ts.isPropertyAccessExpression(callee) && callee.name.text === "out";
  const imported = top.bindings.get(callee.text)?.declaration as ts.ImportSpecifier | undefined;
  return (imported?.propertyName ?? callee).getText() === "out";
}

function isEarly(binding: Binding, closure: Node): boolean {
  const { kind, declaration } = binding;
  const definition = definitionOf(binding);
  if (kind === "parameter") return closure.pos < declaration.end;
  if (kind === "this" || kind === "arguments" || definition === closure || definition === closure.parent) return false;
  // A function declaration is made at the start of its block, in order with the others there.
  const hoisted = closure.kind === K.FunctionDeclaration;
  if (kind === "function") return hoisted && closure.parent === declaration.parent && closure.pos < declaration.pos;
  const home =
    ts.isCaseClause(closure.parent) || ts.isDefaultClause(closure.parent) ? closure.parent.parent : closure.parent;
  return kind !== "self" && (hoisted ? home.pos : closure.pos) < declaration.end;
}
