import { Heap, required, times } from "./collections.ts";

export class Point {
  readonly x: number;
  readonly y: number;

  constructor(x: number, y: number) {
    this.x = x;
    this.y = y;
  }

  plus(other: Point): Point {
    return new Point(this.x + other.x, this.y + other.y);
  }

  distanceTo(other: Point): number {
    return Math.abs(this.x - other.x) + Math.abs(this.y - other.y);
  }
}

interface Visit {
  at: Point;
  cost: number;
  from: Visit | undefined;
}

const SIDE = 48;
const MOVES = times(
  4,
  (turn) => new Point(Math.round(Math.cos((turn * Math.PI) / 2)), Math.round(Math.sin((turn * Math.PI) / 2))),
);
const isInside = ({ x, y }: Point): boolean => x >= 0 && y >= 0 && x < SIDE && y < SIDE;
const slopeAt = ({ x, y }: Point): number => 1 + ((x * 31 + y * 17) % 7);

function search(start: Point, goal: Point): Visit | undefined {
  const open = new Heap<Visit>((visit) => visit.cost + visit.at.distanceTo(goal));
  const seen = new Set<number>();
  open.put({ at: start, cost: 0, from: undefined });
  while (open.size > 0) {
    const visit = open.take();
    if (visit.at.distanceTo(goal) === 0) return visit;
    for (const at of MOVES.map((move) => visit.at.plus(move)).filter(isInside)) {
      if (seen.has(at.y * SIDE + at.x)) continue;
      seen.add(at.y * SIDE + at.x);
      open.put({ at, cost: visit.cost + slopeAt(at), from: visit });
    }
  }
  return undefined;
}

export function route(start: Point, goal: Point): Point[] {
  const points: Point[] = [];
  for (let visit: Visit | undefined = required(search(start, goal), "route"); visit; visit = visit.from)
    points.push(visit.at);
  return points.reverse();
}

export function bends(points: Point[]): number {
  const steps = points.slice(1).map((point, index) => ({ x: point.x - points[index].x, y: point.y - points[index].y }));
  return steps.filter((step, index) => index > 0 && step.x !== steps[index - 1].x).length;
}
