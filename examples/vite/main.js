// Animates a scene, filters it twice, and charts the handles that each side leaves alive.
import { drawEdges as uncompiled } from "virtual:uncompiled-filter";
import { cv, liveHandles } from "../common/opencv.js";
import { drawEdges as compiled } from "./filter.ts";

/** By then the leak is about 200 MB. */
const chartFrames = 600;
const chartHandles = 4 * chartFrames;

const scene = document.querySelector("#scene").getContext("2d", { willReadFrequently: true });
const { width, height } = scene.canvas;
const sides = Object.entries({ without: uncompiled, with: compiled }).map(([name, filter]) => ({
  filter,
  canvas: document.querySelector(`#${name} canvas`),
  counter: document.querySelector(`#${name} b`),
  line: document.querySelector(`polyline.${name}`),
  points: [],
  live: 0,
}));

function drawScene(time) {
  scene.fillStyle = "#172554";
  scene.fillRect(0, 0, width, height);
  for (let i = 0; i < 6; i++) {
    const x = width * (0.5 + 0.38 * Math.sin(time / (900 + 170 * i) + i));
    const y = height * (0.5 + 0.32 * Math.cos(time / (1300 - 130 * i) + 2 * i));
    scene.fillStyle = `hsl(${i * 55} 85% ${55 + 5 * i}%)`;
    scene.beginPath();
    scene.roundRect(x - 24, y - 24, 48, 48, i % 2 === 0 ? 24 : 5);
    scene.fill();
  }
  return scene.getImageData(0, 0, width, height);
}

function run(side, image, frame) {
  const before = liveHandles();
  side.filter(cv, image, side.canvas);
  side.live += liveHandles() - before;
  side.counter.textContent = side.live;
  if (frame > chartFrames) return;
  side.points.push(`${12 + (848 * frame) / chartFrames},${226 - (210 * side.live) / chartHandles}`);
  side.line.setAttribute("points", side.points.join(" "));
}

function animate(time, frame = 1) {
  const image = drawScene(time);
  const isStopped = frame > chartFrames;
  for (const side of isStopped ? sides.slice(1) : sides) run(side, image, frame);
  document.querySelector("#frames").textContent = `frame ${frame}`;
  document.querySelector("#stopped").hidden = !isStopped;
  requestAnimationFrame((next) => animate(next, frame + 1));
}

requestAnimationFrame(animate);
