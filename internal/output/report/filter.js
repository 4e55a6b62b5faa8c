const filter = document.getElementById("filter");
const failing = document.getElementById("failing");
const kernels = Array.from(document.querySelectorAll("tbody tr"), (row, i) => ({
  row,
  charts: document.getElementById("k" + i),
  name: row.dataset.name.toLowerCase(),
}));

function applyFilter() {
  const terms = filter.value.toLowerCase().split(" ");
  let shown = 0;
  for (const { row, charts, name } of kernels) {
    const wanted = terms.every((term) => name.includes(term)) && (!failing.checked || "fails" in row.dataset);
    row.hidden = charts.hidden = !wanted;
    if (wanted) shown++;
  }
  document.getElementById("shown").textContent = shown + " of " + kernels.length;
}

filter.addEventListener("input", applyFilter);
failing.addEventListener("change", applyFilter);
for (const { row, charts } of kernels) {
  row.querySelector("a").addEventListener("click", () => (charts.open = true));
}
applyFilter();
