const table = document.getElementById("lesions");
const ranked = [...table.tBodies[0].rows];
const alphabet = new Intl.Collator("en", { numeric: true });

// An empty cell means "not measured". It goes last in both directions, so that it never passes for zero.
function compareCells(first, second, sign) {
  if (first === "" || second === "") return (first === "") - (second === "");
  const difference = Number(first) - Number(second);
  return sign * (Number.isNaN(difference) ? alphabet.compare(first, second) : difference);
}

function sortBy(heading, firstDirection) {
  const reversed = { ascending: "descending", descending: "ascending" };
  const direction = reversed[heading.getAttribute("aria-sort")] ?? firstDirection;
  table.querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction);

  const valueOf = (row) => row.cells[heading.cellIndex].dataset.sort;
  const sign = direction === "ascending" ? 1 : -1;
  table.tBodies[0].append(...[...ranked].sort((a, b) => compareCells(valueOf(a), valueOf(b), sign)));
}

for (const button of table.tHead.querySelectorAll("button")) {
  button.addEventListener("click", () => sortBy(button.parentElement, button.dataset.first ?? "ascending"));
}

const filters = document.querySelectorAll("#counts button");
for (const chosen of filters) {
  chosen.addEventListener("click", () => {
    const finding = chosen.dataset.finding;
    for (const row of ranked) row.hidden = finding !== "" && row.dataset.finding !== finding;
    for (const filter of filters) filter.setAttribute("aria-pressed", filter === chosen);
  });
}

table.tBodies[0].addEventListener("click", (event) => {
  if (!event.target.closest("a")) event.target.closest("tr").querySelector("a").click();
});

document.addEventListener("input", (event) => {
  event.target.closest(".wipe")?.style.setProperty("--at", `${event.target.value}%`);
});
