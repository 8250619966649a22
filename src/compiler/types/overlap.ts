// Lets tsarc work while TypeScript's process does. Its client has no way to send a request and read the answer later,
// so this reaches into the client's channel, whose version is pinned.
import type { API } from "typescript/sync";

interface Channel {
  /** Writes a request, and then reads messages until it has the answer. */
  requestBytesSync?: () => never;
  readTuple?: () => void;
}

function refuse(): never {
  throw new Error("The checker was asked something before its last answer was read.");
}

/** Runs `ask`, and runs `meanwhile` once its request is sent. `meanwhile` must ask nothing itself. */
export function overlap<T>(api: API, ask: () => T, meanwhile: () => void): T {
  const { channel } = (api as unknown as { client: { channel: Channel } }).client;
  let failure: { error: unknown } | undefined;
  let hasRun = false;
  channel.readTuple = () => {
    hasRun = true;
    channel.requestBytesSync = refuse;
    try {
      meanwhile();
    } catch (error) {
      // The answer must still be read, or the next request would get it.
      failure = { error };
    }
    delete channel.requestBytesSync;
    delete channel.readTuple;
    channel.readTuple!();
  };
  let answer: T;
  try {
    answer = ask();
  } finally {
    delete channel.readTuple;
  }
  if (failure !== undefined) throw failure.error;
  // The client knew the answer already.
  if (!hasRun) meanwhile();
  return answer;
}

/** Asks each question in turn. While the checker is busy with one, the last answer is used and the next question made. */
export function pipeline<Q, A>(
  api: API,
  questions: Iterable<Q>,
  ask: (question: Q) => A,
  use: (answer: A, question: Q) => void,
): void {
  const iterator = questions[Symbol.iterator]();
  let useLast = (): void => {};
  for (let next = iterator.next(); next.done !== true;) {
    const question = next.value;
    const answer = overlap(
      api,
      () => ask(question),
      () => {
        useLast();
        next = iterator.next();
      },
    );
    useLast = () => use(answer, question);
  }
  useLast();
}
