import { Lock } from "handles";

export type H = Lock;
export const H = Lock;
export function make(): H {
  return new Lock();
}
