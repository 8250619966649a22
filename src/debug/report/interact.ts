/** The report's script. Its source text is put into the page, so it must use nothing from outside its own body. */
export function interact(): void {
  const all = <T extends HTMLElement>(selector: string): T[] => [...document.querySelectorAll<T>(selector)];

  for (const tracks of all("#tracks")) {
    const cursor = all("#cursor")[0]!;
    const rows = all("[data-counts]").map((row) => ({ row, counts: row.dataset.counts!.split(",").map(Number) }));
    const last = rows[0]!.counts.length - 1;
    const show = (at: number): void => {
      for (const { row, counts } of rows) row.querySelector("output")!.value = counts[at]!.toLocaleString("en");
      const time = Number((at * Number(tracks.dataset.interval)).toPrecision(3));
      tracks.querySelector("output")!.value = at === last ? "at exit" : `${time.toLocaleString("en")} ms`;
      cursor.hidden = at === last;
    };
    tracks.addEventListener("pointerleave", () => show(last));
    tracks.addEventListener("pointermove", ({ clientX }) => {
      const { left, width } = tracks.querySelector("svg")!.getBoundingClientRect();
      const at = Math.floor(((clientX - left) / width) * (last + 1));
      cursor.style.left = `${clientX - tracks.getBoundingClientRect().left}px`;
      show(at < 0 ? last : Math.min(at, last));
    });
  }

  const sites = all<HTMLTableRowElement>("#sites tbody tr");
  const [filter, holders] = all<HTMLInputElement>("#filter, #holders") as [HTMLInputElement, HTMLInputElement];
  document.addEventListener("input", () => {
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
