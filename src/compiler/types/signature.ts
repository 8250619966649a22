// A signature, whose result is described only when it is asked for.
import type { Signature } from "typescript/sync";
import type { Origin } from "./origins.ts";
import type { TypeInfo, TypeTable } from "./table.ts";

export class SignatureInfo {
  readonly signature: Signature;
  readonly origin: Origin;
  readonly #table: TypeTable;
  #result: TypeInfo | undefined;

  constructor(signature: Signature, table: TypeTable) {
    this.signature = signature;
    this.#table = table;
    this.origin = table.origins.of(signature.declaration?.path);
  }

  get result(): TypeInfo {
    return (this.#result ??= this.#table.described(this.signature.getReturnType()));
  }
}
