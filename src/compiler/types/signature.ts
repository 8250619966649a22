// A signature, whose types are described only when they are asked for.
import type { Node } from "typescript/ast";
import type { Signature } from "typescript/sync";
import { idOfHandle } from "./declared.ts";
import type { Origin } from "./origins.ts";
import type { TypeInfo, TypeTable } from "./table.ts";

export class SignatureInfo {
  readonly signature: Signature;
  /** The same for every instantiation of one declaration. */
  readonly id: string;
  readonly origin: Origin;
  readonly arity: number;
  readonly hasRest: boolean;
  readonly #table: TypeTable;
  #result: TypeInfo | undefined;
  #retype: ((type: TypeInfo) => TypeInfo) | undefined;

  constructor(signature: Signature, table: TypeTable) {
    const { declaration } = signature;
    this.signature = signature;
    this.#table = table;
    this.id = declaration === undefined ? `signature ${signature.id}` : idOfHandle(declaration);
    this.origin = table.origins.of(declaration?.path);
    this.arity = signature.parameters.length;
    this.hasRest = signature.hasRestParameter;
  }

  get result(): TypeInfo {
    return (this.#result ??= this.#table.described(this.#table.answers.resultOf(this.signature)));
  }

  parameter(index: number): TypeInfo {
    const type = this.#table.described(this.#table.answers.parameterOf(this.signature, index));
    return this.#retype?.(type) ?? type;
  }

  /** From now on, its result and parameters are what `change` makes of them. */
  retype(change: (type: TypeInfo) => TypeInfo): void {
    const earlier = this.#retype;
    this.#result = change(this.result);
    this.#retype = (type) => change(earlier?.(type) ?? type);
  }

  /** A generic method of a generic class is instantiated twice, and its body knows only the original parameters. */
  get #original(): Signature {
    let original = this.signature;
    while (original.target !== undefined) original = original.getTarget()!;
    return original;
  }

  /** Its own type parameters, as they are declared. */
  typeParameters(): TypeInfo[] {
    return this.#original.getTypeParameters().map((type) => this.#table.described(type));
  }

  /** Each type parameter with its argument at this call. */
  instantiation(): [TypeInfo, TypeInfo][] {
    const { signature } = this;
    const table = this.#table;
    const declared = signature.target === undefined ? [] : this.#original.getTypeParameters();
    const actual = declared.length > 0 ? table.project.checker.getTypeArgumentsForResolvedSignature(signature) : [];
    return actual
      .slice(0, declared.length)
      .map((type, index) => [table.described(declared[index]), table.described(type)]);
  }

  node(): Node | undefined {
    return this.signature.declaration?.resolve(this.#table.project);
  }
}
