// Shows a run-time error on the page. It is a script of its own, so that it also sees one that stops the page loading.
import { cv } from "./opencv.js";

function show(error) {
  const box = document.querySelector("#error");
  // OpenCV throws the address of its exception.
  box.textContent = `The page stopped: ${typeof error === "number" ? cv.exceptionFromPtr(error).msg : error}`;
  box.hidden = false;
}

addEventListener("error", (event) => show(event.error ?? event.message));
addEventListener("unhandledrejection", (event) => show(event.reason));
