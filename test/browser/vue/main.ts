// The React example's page, in Vue.
import { createApp, defineComponent, h, type PropType, ref, shallowRef, watch, watchPostEffect } from "vue";
import { capture, draw, type Frame, isIntact } from "../../../examples/common/camera.ts";
import { heapMegabytes, liveHandles } from "../../../examples/common/opencv.js";

const Screen = defineComponent({
  props: { frame: { type: Object as PropType<Frame>, required: true } },
  setup(props) {
    const canvas = ref<HTMLCanvasElement>();
    watchPostEffect(() => canvas.value && draw(props.frame, canvas.value));
    return () => h("canvas", { ref: canvas });
  },
});

const App = defineComponent(() => {
  const frame = shallowRef(capture(0));
  const snapshot = shallowRef(frame.value);
  const wrong = ref(0);
  requestAnimationFrame(function tick() {
    frame.value = capture(frame.value.number + 1);
    requestAnimationFrame(tick);
  });
  watch(frame, (now, before) => {
    if (![now, before, snapshot.value].every(isIntact)) wrong.value++;
  });
  return () => [
    h(Screen, { frame: frame.value }),
    h(Screen, { frame: snapshot.value }),
    h("button", { onClick: () => (snapshot.value = frame.value) }, "Take a snapshot"),
    h(
      "p",
      { id: "figures" },
      `${frame.value.number} frames, ${wrong.value} wrong, ${liveHandles()} matrices alive, ${heapMegabytes()} MB`,
    ),
  ];
});

createApp(App).mount("#root");
