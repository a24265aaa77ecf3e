import { host } from "./host.js";

/** The switch that hides what is about other providers. What is about none always shows. */
export function enableProviderSwitch(): void {
  const choices = [...document.querySelectorAll<HTMLInputElement>("input[name=provider]")];
  const show = (chosen: string) => {
    for (const part of document.querySelectorAll<HTMLElement>("[data-providers]")) {
      const own = part.dataset.providers!;
      part.hidden = chosen !== "all" && own !== "" && !own.split(" ").includes(chosen);
    }
    const titlesOf = (checked: boolean) =>
      choices
        .flatMap((each) =>
          each.value !== "all" && each.checked === checked ? each.parentElement!.textContent : [],
        )
        .join(", ");
    document.getElementById("left-out")!.textContent =
      chosen === "all"
        ? ""
        : `Below the summary, only ${titlesOf(true)} is shown. Left out: ${titlesOf(false)}.`;
  };
  for (const choice of choices) {
    choice.addEventListener("change", () => {
      show(choice.value);
      host.remember?.("provider", choice.value);
    });
    if (choice.value === host.recall?.("provider")) choice.click();
  }
}
