// Reads the JavaScript that wasm-bindgen writes. A move has the signature of a borrow, and shows only here.
import * as ts from "typescript/ast";
import { nameOf, walk } from "./syntax.ts";

/** What one function does with its operands. */
export interface Moves {
  receiver: boolean;
  /** Positions of the arguments that it takes over. */
  args: Set<number>;
  /** Positions of the arrays that it copies into Rust, taking over any objects of the package in them. */
  arrays: Set<number>;
}

export interface Glue {
  /** The field that holds an object's address. Its name changed in wasm-bindgen 0.2.85. */
  pointer: string;
  /** By note key. */
  functions: Map<string, Moves>;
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

function movesOf(fn: GlueFunction): Moves {
  const moves: Moves = { receiver: false, args: new Set(), arrays: new Set() };
  const note = (operand: ts.Node | undefined, positions: Set<number>): void => {
    if (operand === undefined || !ts.isIdentifier(operand)) return;
    const position = fn.parameters.findIndex((parameter) => nameOf(parameter) === operand.text);
    if (position >= 0) positions.add(position);
  };
  walk(fn, (node) => {
    const moved = movedBy(node);
    if (moved?.kind === ts.SyntaxKind.ThisKeyword) moves.receiver = true;
    note(moved, moves.args);
    // Only arrays and strings are passed along with the allocator.
    if (ts.isCallExpression(node) && node.arguments.some((each) => memberName(each)?.startsWith("__wbindgen_"))) {
      note(node.arguments[0], moves.arrays);
    }
  });
  return moves;
}

/** The name that a function or class is bound to: its own, its variable's, or that of `exports.name`. */
function bindingOf(node: ts.Node): string | undefined {
  const { parent } = node;
  if (ts.isVariableDeclaration(parent)) return nameOf(parent);
  if (isAssignment(parent)) return ts.isIdentifier(parent.left) ? parent.left.text : memberName(parent.left);
  return nameOf(node);
}

/** The names under which a file exports each of its bindings. Bundlers rename the bindings. */
function exportedNames(file: ts.SourceFile): Map<string, string[]> {
  const names = new Map<string, string[]>();
  const add = (local: ts.Node | undefined, name: string | undefined): void => {
    if (local === undefined || name === undefined || !ts.isIdentifier(local)) return;
    names.set(local.text, [...(names.get(local.text) ?? []), name]);
  };
  walk(file, (node) => {
    if (ts.isExportSpecifier(node)) add(node.propertyName, nameOf(node));
    else if (isAssignment(node) && ts.isPropertyAccessExpression(node.left)) {
      const target = node.left.expression;
      if ((ts.isIdentifier(target) ? target.text : memberName(target)) === "exports")
        add(node.right, memberName(node.left));
    }
  });
  return names;
}

/** The WebAssembly exports that `node` calls. Unlike bindings, these keep their names in a minified file. */
function exportsCalledBy(node: ts.Node): string[] {
  const names: string[] = [];
  walk(node, (each) => {
    if (ts.isCallExpression(each)) names.push(memberName(each.expression) ?? "");
  });
  return names;
}

/** `types` are the declared classes. */
export function readGlue(files: readonly ts.SourceFile[], types: readonly string[]): Glue {
  const functions = new Map<string, Moves>();
  const freedBy = new Map(types.map((type) => [`__wbg_${type.toLowerCase()}_free`, type]));
  const record = (key: string, fn: GlueFunction): void => {
    const moves = movesOf(fn);
    const known = functions.get(key);
    // A key can be met again: as getter and setter, or in the package's other builds.
    functions.set(key, {
      receiver: moves.receiver || known?.receiver === true,
      args: new Set([...moves.args, ...(known?.args ?? [])]),
      arrays: new Set([...moves.arrays, ...(known?.arrays ?? [])]),
    });
  };
  for (const file of files) {
    const exported = exportedNames(file);
    const namesOf = (node: ts.Node): string[] => {
      const binding = bindingOf(node);
      return binding === undefined ? [] : (exported.get(binding) ?? [binding]);
    };
    walk(file, (node) => {
      if (ts.isFunctionDeclaration(node) || ts.isFunctionExpression(node) || ts.isArrowFunction(node)) {
        for (const name of namesOf(node)) record(name, node);
      } else if (ts.isClassDeclaration(node) || ts.isClassExpression(node)) {
        const free = node.members.find((member) => nameOf(member) === "free");
        if (free === undefined) return;
        const freed = exportsCalledBy(free).flatMap((name) => freedBy.get(name) ?? []);
        for (const type of freed.length > 0 ? freed : namesOf(node)) {
          for (const member of node.members) {
            const name = ts.isConstructorDeclaration(member) ? "constructor" : nameOf(member);
            if (name !== undefined && "parameters" in member) record(`${type}.${name}`, member as GlueFunction);
          }
        }
      }
    });
  }
  return { pointer: files.some((file) => file.text.includes("__wbg_ptr")) ? "__wbg_ptr" : "ptr", functions };
}
