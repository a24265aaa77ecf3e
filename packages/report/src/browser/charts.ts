import { fileStem, host } from "./host.js";

/** Lets a figure's button save its chart, on white and with its title, as a file that stands alone. */
export function enableSaving(figure: HTMLElement): void {
  figure.querySelector("[data-save]")?.addEventListener("click", () => {
    const name = figure.querySelector("figcaption strong")?.textContent || "chart";
    // The first layout is the widest.
    const svg = figure.querySelector("svg")!.cloneNode(true) as SVGSVGElement;
    const child = (tag: string) => document.createElementNS(svg.namespaceURI, tag);
    const title = child("title");
    title.textContent = name;
    const background = child("rect");
    for (const [key, value] of Object.entries({ width: "100%", height: "100%", fill: "#ffffff" }))
      background.setAttribute(key, value);
    const caption = Object.assign(child("desc"), {
      textContent: figure.querySelector("figcaption span")?.textContent,
    });
    svg.prepend(title, caption, background);

    host.save(`${fileStem(name)}.svg`, new XMLSerializer().serializeToString(svg));
  });
}

/** Shows, under the pointer, the description that Vega gives each mark for screen readers. */
export function enableTooltips(): void {
  const tooltip = document.body.appendChild(document.createElement("div"));
  tooltip.className = "tooltip";
  tooltip.hidden = true;
  addEventListener("pointermove", ({ target, clientX, clientY }) => {
    const mark = target instanceof Element ? target.closest(".chart .role-mark > [aria-label]") : null;
    tooltip.hidden = !mark;
    if (!mark) return;
    tooltip.textContent = mark.getAttribute("aria-label");
    tooltip.style.left = `${Math.max(0, Math.min(clientX + 12, innerWidth - tooltip.offsetWidth - 20))}px`;
    tooltip.style.top = `${clientY + 16}px`;
  });
}
