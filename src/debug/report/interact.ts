/** The report's script. Its source text is put into the page, so it must use nothing from outside its own body. */
export function interact(): void {
  const all = <T extends HTMLElement>(selector: string): T[] => [...document.querySelectorAll<T>(selector)];

  for (const tracks of all("#tracks")) {
    const [slider] = all<HTMLInputElement>("#moment");
    const rows = all("[data-readings]").map((row) => ({ row, readings: expand(row.dataset.readings!) }));
    const last = Number(slider.max);
    const show = (at: number): void => {
      slider.value = String(at);
      for (const { row, readings } of rows) row.querySelector("output")!.value = readings[at];
      slider.ariaValueText = `${rows[0].readings[at]}: ${rows[1].readings[at]}`;
      tracks.style.setProperty("--moment", at === last ? "-1" : String((at + 0.5) / (last + 1)));
    };
    const point = ({ clientX, target }: PointerEvent): void => {
      if (target === slider) return;
      const { left, width } = tracks.querySelector("svg")!.parentElement!.getBoundingClientRect();
      const at = Math.floor(((clientX - left) / width) * (last + 1));
      show(at < 0 ? last : Math.min(at, last));
    };
    slider.addEventListener("input", () => show(slider.valueAsNumber));
    tracks.addEventListener("pointerdown", point);
    tracks.addEventListener("pointermove", point);
    // A finger leaves as soon as it is lifted, and the reading has to stay.
    tracks.addEventListener("pointerleave", ({ pointerType }) => {
      if (pointerType === "mouse" && document.activeElement !== slider) show(last);
    });
    show(last);
  }

  /** An empty reading is the same as the one before. */
  function expand(readings: string): string[] {
    let previous = "";
    return readings.split("|").map((reading) => (previous = reading || previous));
  }

  for (const graph of all(".owners")) {
    const frame = graph.parentElement!;
    const [node, view] = [graph.querySelector(".node")!, frame].map((each) => each.getBoundingClientRect());
    frame.scrollTo(node.right - view.right + 8, (node.top + node.bottom - view.top - view.bottom) / 2);
  }

  const sites = all<HTMLTableRowElement>("#sites tbody tr");
  const [filter, holders] = all<HTMLInputElement>("#filter, #holders") as [HTMLInputElement, HTMLInputElement];
  filter.parentElement!.addEventListener("input", () => {
    for (const row of sites) {
      const matches = `${row.cells[0]!.textContent} ${row.cells[1]!.textContent}`
        .toLowerCase()
        .includes(filter.value.toLowerCase());
      row.hidden = !matches || (row.classList.contains("holder") && !holders.checked);
    }
  });

  const headings = all("#sites th");
  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const numeric = heading.classList.contains("count");
      const key = (row: HTMLTableRowElement): string =>
        row.cells[column]!.dataset.value ?? row.cells[column]!.textContent;
      sites.sort((a, b) => (numeric ? +key(b) - +key(a) : key(a).localeCompare(key(b), "en", { numeric: true })));
      for (const row of sites) row.parentNode!.append(row);
      for (const each of headings) each.ariaSort = each !== heading ? null : numeric ? "descending" : "ascending";
    });
  });
}
