// Two changes to TypeScript's client, for speed. It does not declare what they use. Its version is pinned.
import type { SourceFile } from "typescript/ast";
import type { API } from "typescript/sync";

interface Channel {
  /** Waits for the next message from TypeScript's process. */
  readTuple?(): void;
}

/** Gives what `ask` does, and runs `work` while TypeScript's process answers. `work` must ask nothing itself. */
export function overlap<Answer>(api: API, ask: () => Answer, work: () => void): Answer {
  const { channel } = (api as unknown as { client: { channel: Channel } }).client;
  let hasWorked = false;
  channel.readTuple = () => {
    delete channel.readTuple;
    hasWorked = true;
    try {
      work();
    } finally {
      channel.readTuple!();
    }
  };
  let answer: Answer;
  try {
    answer = ask();
  } finally {
    delete channel.readTuple;
  }
  if (!hasWorked) work();
  return answer;
}

interface RemoteNode {
  _sourceFile: { [texts]?: (string | undefined)[]; _offsetStringTableOffsets: number; _offsetStringTable: number };
  getString(this: RemoteNode, index: number): string;
}

const texts = Symbol("texts");
const patched = new WeakSet<object>();

/** The client decodes a name each time that it is read, and the passes read each name many times. */
export function keepTexts(source: SourceFile): void {
  const prototype = Object.getPrototypeOf(source.endOfFileToken) as RemoteNode;
  if (patched.has(prototype)) return;
  patched.add(prototype);
  // oxlint-disable-next-line unbound-method -- it is called with the node
  const decode = prototype.getString;
  prototype.getString = function (index) {
    const file = this._sourceFile;
    // oxlint-disable-next-line no-new-array -- one that grew with gaps would become a slow dictionary
    file[texts] ??= new Array<string>((file._offsetStringTable - file._offsetStringTableOffsets) / 4);
    return (file[texts][index] ??= decode.call(this, index));
  };
}
