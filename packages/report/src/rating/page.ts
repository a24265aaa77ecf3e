import { createHash } from "node:crypto";
import { markup, Markup } from "../html/markup.js";

/** The page on which people rate labels, and the content security policy to serve it with. */
export async function renderRatingPage(): Promise<{ html: string; policy: string }> {
  const { ratingScript, ratingStyles } = await import("#assets");
  const hash = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const html = markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Rate labels</title>
<style>${new Markup(ratingStyles)}</style>
</head>
<body>
<form id="start">
<h1>Rate labels</h1>
<p>You will see images, each with a few labels. Tick those that apply. Some do not, so judge each by the image alone.</p>
<p>Each answer is saved when you leave its image. Give the same name again to carry on later.</p>
<label>Your name <input name="rater" required autofocus autocomplete="off" maxlength="60"></label>
<button class="main">Start</button>
<p id="known" hidden>Or carry on as</p>
</form>
<main id="task" hidden>
<div id="frame"></div>
<div id="questions" tabindex="-1">
<p id="place" class="muted" role="status"></p>
<progress aria-label="Images rated"></progress>
<fieldset id="labels"><legend>Which of these apply?</legend><div></div></fieldset>
<div id="none"><div></div></div>
<fieldset id="shows"><legend>Whom does it show?</legend><div></div></fieldset>
<p><button id="back"><kbd>←</kbd> Back</button> <button id="skip"><kbd>→</kbd> Skip</button> <button id="save" class="main"><kbd>Enter</kbd> Save</button></p>
<p class="save-state"><span id="state" class="muted"></span> <button id="undo" hidden><kbd>Esc</kbd> Undo</button></p>
</div>
</main>
<section id="end" tabindex="-1" hidden><h1>Thank you</h1><p role="status"></p><button id="again">Go back</button></section>
<footer><p id="fault" class="failure" role="alert" hidden></p><p id="saved" role="status"></p></footer>
<script>${new Markup(ratingScript)}</script>
</body>
</html>
`.text;
  return {
    html,
    policy: `default-src 'none'; script-src ${hash(ratingScript)}; style-src ${hash(ratingStyles)}; img-src 'self' data:; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'`,
  };
}
