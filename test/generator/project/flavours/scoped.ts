import { Port } from "handles";

export type H = Port;
export const H = Port;
export function make(): H {
  return new Port();
}
