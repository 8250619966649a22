// Finds the note and the result's type for a use of a library, where the source's types give them and where they do not.
import { isDeepStrictEqual } from "node:util";
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import type { Analysis } from "../compiler/classify/analysis.ts";
import type { Noted } from "../compiler/classify/members.ts";
import { type AccessNode, isCallee, memberName } from "../compiler/syntax.ts";
import type { TypeInfo } from "../compiler/types/table.ts";
import type { Facts } from "./facts.ts";
import { shapeOf, type Value } from "./trace/heap.ts";

/** A call or a read that a library's notes describe. */
export interface Use extends Noted {
  /** The type of what the use gives. */
  type: TypeInfo | undefined;
  /** The member is that of a library's object, as opposed to a function of its namespace. */
  isOnObject: boolean;
}

export class Uses {
  readonly #analysis: Analysis;
  readonly #facts: Facts;

  constructor(analysis: Analysis, facts: Facts) {
    this.#analysis = analysis;
    this.#facts = facts;
  }

  /** A use whose note the types give. */
  typed(node: Node, noted: Noted): Use {
    const facts = this.#facts;
    const type = facts.typeOf(node);
    // A generic function that is given `any` is said to give `any`, though its declaration knows better.
    const callee = type?.shape === "any" && ts.isCallExpression(node) ? facts.typeOf(node.expression) : undefined;
    const sort = facts.receiverSortOf(node);
    return {
      ...noted,
      type: (callee && this.#resultOf(callee)) ?? type,
      isOnObject: sort === "plain" || sort === "handle",
    };
  }

  /** A use whose note the types do not give, if the trace knows that `holders` are all library objects that agree on it. */
  untyped(access: AccessNode, holders: Value): Use | undefined {
    const name = memberName(access);
    if (name === undefined) return undefined;
    const [first, ...others] = holders
      .filter(({ kind }) => kind !== "primitive")
      .map(({ type }) => type && this.#memberOf(type, name, isCallee(access)));
    const agrees = (use: Use | undefined): boolean =>
      use !== undefined && isDeepStrictEqual(use.note, first!.note) && this.#isAlike(use.type!, first!.type!);
    return first && others.every(agrees) ? first : undefined;
  }

  /** The platform's method, if the trace knows which collection `holders` are and their type does not say. */
  onList(access: AccessNode, holders: Value): Noted | undefined {
    const [name, shape] = [memberName(access), shapeOf(holders)];
    const isOpen = this.#facts.typeOf(access.expression)?.shape === "any";
    return isOpen && name !== undefined && shape ? this.#analysis.members.noteOnKind(shape, name) : undefined;
  }

  #memberOf(owner: TypeInfo, name: string, isCalled: boolean): Use | undefined {
    const { types, members } = this.#analysis;
    const member = types.member(owner, name);
    if (!member || member.declared.isMethod !== isCalled) return undefined;
    const noted = members.noteFor(isCalled ? "call" : "read", member.declared, name, owner);
    const type = isCalled ? this.#resultOf(member.type) : member.type;
    return noted && type && members.isLibrary(noted) ? { ...noted, type, isOnObject: true } : undefined;
  }

  /** Types that differ only in their arguments, as tensors of two ranks do, give the same things in a trace. */
  #isAlike(a: TypeInfo, b: TypeInfo): boolean {
    const { shapes } = this.#facts;
    const handle = shapes.handleOf(a);
    return a === b || (handle ? handle === shapes.handleOf(b) : shapes.isPlainArray(a) && shapes.isPlainArray(b));
  }

  /** What a function gives, whatever its arguments are. */
  #resultOf(callee: TypeInfo): TypeInfo | undefined {
    const [first, ...others] = this.#analysis.types
      .signatures(callee)
      .map(({ result }) => (result.shape === "parameter" ? (result.parts.at(0) ?? result) : result));
    return others.every((other) => this.#isAlike(first, other)) ? first : undefined;
  }
}
