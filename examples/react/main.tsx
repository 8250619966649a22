// Matrices in state and props, with no frees, casts or special hooks.
import { StrictMode, useEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import { capture, draw, type Frame, isIntact } from "../common/camera.ts";
import { heapMegabytes, liveHandles } from "../common/opencv.js";

function useCamera(): Frame {
  const [frame, setFrame] = useState(() => capture(0));
  useEffect(() => {
    let number = 0;
    let request = requestAnimationFrame(function tick() {
      setFrame(capture(++number));
      request = requestAnimationFrame(tick);
    });
    return () => cancelAnimationFrame(request);
  }, []);
  return frame;
}

function Screen({ label, frame }: { label: string; frame: Frame }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => draw(frame, canvas.current!), [frame]);
  return (
    <figure>
      <canvas ref={canvas} />
      <figcaption>
        {label} <span>frame {frame.number}</span>
      </figcaption>
    </figure>
  );
}

function App() {
  const frame = useCamera();
  const [snapshot, setSnapshot] = useState(frame);
  const [wrong, setWrong] = useState(0);
  useEffect(() => {
    if (!isIntact(frame) || !isIntact(snapshot)) setWrong((count) => count + 1);
  }, [frame, snapshot]);
  return (
    <>
      <div className="panels">
        <Screen label="Live" frame={frame} />
        <Screen label="Snapshot" frame={snapshot} />
      </div>
      <p>
        <button onClick={() => setSnapshot(frame)}>Take a snapshot</button>
      </p>
      <p id="figures">
        {frame.number} frames, {wrong} wrong, {liveHandles()} matrices alive, {heapMegabytes()} MB of OpenCV memory
      </p>
    </>
  );
}

createRoot(document.querySelector("#root")!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
