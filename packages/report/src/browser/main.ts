import { enableSaving, enableTooltips } from "./charts.js";
import { enableLinks } from "./links.js";
import { enableContents, enableFolds } from "./navigation.js";
import { enableProviderSwitch } from "./providers.js";
import { enableTable } from "./tables.js";

document.documentElement.classList.add("scripted");
document.querySelectorAll<HTMLDetailsElement>(".table").forEach(enableTable);
document.querySelectorAll("figure").forEach(enableSaving);
document.querySelectorAll<HTMLElement>("[data-subject]").forEach(enableLinks);
enableTooltips();
enableProviderSwitch();
enableFolds();
enableContents();

for (const button of document.querySelectorAll<HTMLElement>("[data-copy]")) {
  button.addEventListener("click", () => {
    const source = document.getElementById(button.dataset.copy!)!;
    // The text stays selected, so that Ctrl+C works where the clipboard is closed to the page.
    getSelection()?.selectAllChildren(source);
    navigator.clipboard?.writeText(source.innerText).then(
      () => (button.textContent = "Copied"),
      () => (button.textContent = "Selected: press Ctrl+C"),
    );
  });
}
