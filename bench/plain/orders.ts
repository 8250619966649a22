// Orders are grouped and ranked as loosely typed data, in a file where matrices also reach `any`.
/* oxlint-disable typescript/no-explicit-any -- The cost of `any` is what this program measures. */
import { cv } from "../../test/corpus/probes/opencv.mjs";

class Settings {
  private readonly values: Record<string, any> = {};

  set(name: string, value: any): void {
    this.values[name] = value;
  }

  get(name: string): any {
    return this.values[name];
  }
}

function groupBy(rows: any[], keyOf: (row: any) => any): Map<any, any[]> {
  const groups = new Map<any, any[]>();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(row);
  }
  return groups;
}

class Summary {
  total = 0;
  largest: any;

  add(order: any): void {
    this.total += order.lines.reduce((sum: number, line: any) => sum + line.price * line.count, 0);
    if (this.largest === undefined || order.lines.length > this.largest.lines.length) this.largest = order;
  }
}

function summarise(orders: any[]): Summary {
  const summary = new Summary();
  for (const order of orders) summary.add(order);
  return summary;
}

function work(steps: number, logoSize: number): number {
  const made = Array.from({ length: 500 }, (_, id) => ({
    id,
    customer: (id * 7919) % 61,
    lines: Array.from({ length: 1 + (id % 4) }, (_, line) => ({ price: (id + line) % 50, count: line + 1 })),
  }));
  const orders: any[] = JSON.parse(JSON.stringify(made));
  let checksum = logoSize;
  for (let step = 0; step < steps; step++) {
    const recent = orders.filter((order) => (order.id + step) % 5 > 0);
    const summaries = [...groupBy(recent, (order) => order.customer).values()].map(summarise);
    summaries.sort((a, b) => b.total - a.total);
    checksum += summaries[0].total + summaries[0].largest.id;
  }
  return checksum;
}

function logoSize(): number {
  const settings = new Settings();
  settings.set("logo", new cv.Mat(8, 8, cv.CV_8UC1));
  const { rows } = settings.get("logo");
  settings.get("logo").delete();
  return rows;
}

work(2_000, logoSize()); // warm-up
const start = performance.now();
const checksum = work(12_000, logoSize());
console.error("ms", Math.round(performance.now() - start));
console.log("checksum", checksum);
