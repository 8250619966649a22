// Reads the JavaScript that wasm-bindgen writes. A move has the signature of a borrow, and shows only here.
import * as ts from "typescript/ast";
import { nameOf, walk } from "./syntax.ts";

/** What one function does with its operands. Arguments go by their positions. */
export interface Uses {
  movesReceiver: boolean;
  /** The arguments that the function takes over. */
  moved: Set<number>;
  /** The objects of the package that the function passes by their addresses. */
  addressed: Set<number>;
  /** The strings and arrays that the function copies into Rust, taking over any objects of the package in them. */
  copied: Set<number>;
  /** The function copies a result out of WebAssembly memory. */
  copiesResult: boolean;
}

export interface Glue {
  /** The field that holds an object's address. Its name changed in wasm-bindgen 0.2.85. */
  pointer: string;
  /** The declared classes that wasm-bindgen wrote. */
  classes: Set<string>;
  /** The classes that the package wrote itself, and that free those. */
  wrappers: string[];
  /** By note key. A function that the package replaces or wraps with JavaScript of its own is left out. */
  functions: Map<string, Uses>;
}

interface GlueFunction extends ts.Node {
  parameters: readonly ts.ParameterDeclaration[];
  body?: ts.Node;
}

const isAssignment = (node: ts.Node): node is ts.BinaryExpression =>
  ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;

const memberName = (node: ts.Node): string | undefined =>
  ts.isPropertyAccessExpression(node) ? node.name.text : undefined;

/** The `x` of `x.__destroy_into_raw()`, or of the `x.ptr = 0` that older versions write. */
function movedBy(node: ts.Node): ts.Node | undefined {
  if (ts.isCallExpression(node) && memberName(node.expression) === "__destroy_into_raw") {
    return (node.expression as ts.PropertyAccessExpression).expression;
  }
  if (isAssignment(node) && memberName(node.left) === "ptr" && ts.isNumericLiteral(node.right)) {
    return (node.left as ts.PropertyAccessExpression).expression;
  }
  return undefined;
}

function usesOf(fn: GlueFunction): Uses {
  const uses: Uses = {
    movesReceiver: false,
    moved: new Set(),
    addressed: new Set(),
    copied: new Set(),
    copiesResult: false,
  };
  const note = (operand: ts.Node | undefined, positions: Set<number>): void => {
    if (operand === undefined || !ts.isIdentifier(operand)) return;
    const position = fn.parameters.findIndex((parameter) => nameOf(parameter) === operand.text);
    if (position >= 0) positions.add(position);
  };
  walk(fn, (node) => {
    const moved = movedBy(node);
    if (moved?.kind === ts.SyntaxKind.ThisKeyword) uses.movesReceiver = true;
    note(moved, uses.moved);
    if (ts.isPropertyAccessExpression(node) && /^(__wbg_)?ptr$/.test(node.name.text))
      note(node.expression, uses.addressed);
    if (!ts.isCallExpression(node)) return;
    // Only arrays and strings are passed along with the allocator.
    if (node.arguments.some((each) => memberName(each)?.startsWith("__wbindgen_")))
      note(node.arguments[0], uses.copied);
    if (memberName(node.expression) === "slice") uses.copiesResult = true;
  });
  return uses;
}

/** A key can be met again: as getter and setter, or in the package's other builds. */
function merge(a: Uses, b: Uses = a): Uses {
  return {
    movesReceiver: a.movesReceiver || b.movesReceiver,
    moved: new Set([...a.moved, ...b.moved]),
    addressed: new Set([...a.addressed, ...b.addressed]),
    copied: new Set([...a.copied, ...b.copied]),
    copiesResult: a.copiesResult || b.copiesResult,
  };
}

/** The name that a function or class is bound to: its own, its variable's, or that of `exports.name`. */
export function bindingOf(node: ts.Node): string | undefined {
  const { parent } = node;
  if (ts.isVariableDeclaration(parent)) return nameOf(parent);
  if (isAssignment(parent)) return ts.isIdentifier(parent.left) ? parent.left.text : memberName(parent.left);
  return nameOf(node);
}

/** The names under which a file exports each of its bindings. Bundlers rename the bindings. */
export function exportedNames(file: ts.SourceFile): Map<string, string[]> {
  const names = new Map<string, string[]>();
  const add = (local: string | undefined, name: string | undefined): void => {
    if (local !== undefined && name !== undefined) names.set(local, [...(names.get(local) ?? []), name]);
  };
  walk(file, (node) => {
    if (ts.isExportSpecifier(node)) add(node.propertyName?.text ?? nameOf(node), nameOf(node));
    else if (node.kind === ts.SyntaxKind.ExportKeyword) {
      const { parent } = node;
      for (const each of ts.isVariableStatement(parent) ? parent.declarationList.declarations : [parent])
        add(nameOf(each), nameOf(each));
    } else if (isAssignment(node) && ts.isPropertyAccessExpression(node.left)) {
      const target = node.left.expression;
      if ((ts.isIdentifier(target) ? target.text : memberName(target)) === "exports")
        add(ts.isIdentifier(node.right) ? node.right.text : memberName(node.left), memberName(node.left));
    }
  });
  return names;
}

/** The methods that `node` calls. Those of the WebAssembly instance keep their names in a minified file. */
export function methodsCalledBy(node: ts.Node): ts.PropertyAccessExpression[] {
  const methods: ts.PropertyAccessExpression[] = [];
  walk(node, (each) => {
    if (ts.isCallExpression(each) && ts.isPropertyAccessExpression(each.expression)) methods.push(each.expression);
  });
  return methods;
}

const isFree = (method: ts.PropertyAccessExpression): boolean => /^__wbg_\w+_free$/.test(method.name.text);

function freesAnother(member: ts.Node): boolean {
  const isNamedSo = /^(delete|release|dispose|destroy|close)$/.test(nameOf(member) ?? "");
  return isNamedSo && methodsCalledBy(member).some((method) => method.name.text === "free");
}

/** `types` are the declared classes that have a `free` method. */
export function readGlue(files: readonly ts.SourceFile[], types: readonly string[]): Glue {
  const functions = new Map<string, Uses>();
  const classes = new Set<string>();
  const byHand = new Set<string>();
  const wrappers = new Set<string>();
  const freedBy = new Map(types.map((type) => [`__wbg_${type.toLowerCase()}_free`, type]));

  for (const file of files) {
    const exported = exportedNames(file);
    const instances = new Set(
      methodsCalledBy(file)
        .filter(isFree)
        .map((free) => free.expression.getText()),
    );
    const record = (key: string, fn: GlueFunction, isPublic: boolean): void => {
      if (methodsCalledBy(fn).some((method) => instances.has(method.expression.getText())))
        functions.set(key, merge(usesOf(fn), functions.get(key)));
      else if (isPublic) byHand.add(key);
    };
    const recordClass = (node: ts.ClassDeclaration | ts.ClassExpression, names: string[], isPublic: boolean): void => {
      const free = node.members.find((member) => nameOf(member) === "free");
      const frees = free === undefined ? [] : methodsCalledBy(free).filter(isFree);
      const declared = frees.flatMap((method) => freedBy.get(method.name.text) ?? []);
      for (const type of declared.length > 0 ? declared : names) {
        if (frees.length > 0) classes.add(type);
        else if (isPublic && node.heritageClauses === undefined) byHand.add(type);
        if (frees.length === 0 && isPublic && node.members.some(freesAnother)) wrappers.add(type);
        for (const member of frees.length > 0 || isPublic ? node.members : []) {
          const name = ts.isConstructorDeclaration(member) ? "constructor" : nameOf(member);
          if (name !== undefined && "parameters" in member) record(`${type}.${name}`, member as GlueFunction, true);
        }
      }
    };
    walk(file, (node) => {
      const isClass = ts.isClassDeclaration(node) || ts.isClassExpression(node);
      const isFunction = ts.isFunctionDeclaration(node) || ts.isFunctionExpression(node) || ts.isArrowFunction(node);
      const binding = isClass || isFunction ? bindingOf(node) : undefined;
      const names = binding === undefined ? [] : (exported.get(binding) ?? [binding]);
      const isPublic = binding !== undefined && exported.has(binding);
      if (isClass) recordClass(node, names, isPublic);
      else if (isFunction) for (const name of names) record(name, node, isPublic);
    });
  }
  const isGenerated = (type: string): boolean => classes.has(type) && !byHand.has(type);
  return {
    pointer: files.some((file) => file.text.includes("__wbg_ptr")) ? "__wbg_ptr" : "ptr",
    classes: new Set(types.filter(isGenerated)),
    wrappers: [...types.filter((type) => !isGenerated(type)), ...wrappers],
    functions: new Map([...functions].filter(([key]) => !byHand.has(key))),
  };
}
