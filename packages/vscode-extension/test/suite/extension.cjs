const assert = require("node:assert/strict");
const { mkdtempSync, readFileSync, writeFileSync } = require("node:fs");
const { basename, join } = require("node:path");
const vscode = require("vscode");

const { executeCommand } = vscode.commands;

const PLUGIN = `export default { name: "mine", apiVersion: 1, metrics: [{
  id: "my-metric", description: "A third party's.", needs: () => ({ datasets: true }),
  options: { properties: { shade: { enum: ["light", "dark"], description: "How it looks." } } },
  create: () => ({ run() { console.log("Chatter"); return { findings: ["Found."], tables: {} }; } }),
}] };`;

const AUDIT = `plugins: [./plugin.mjs]
datasets:
  people: { file: people.csv }
metrics:
  mine: { use: my-metric, shade: dark }
  ages:
    use: group-difference
    dataset: people
    value: age
    group: gender
`;

async function openAudit(text = AUDIT, name = "audit.yaml") {
  const folder = mkdtempSync(join(vscode.workspace.workspaceFolders[0].uri.fsPath, "case-"));
  const files = { "plugin.mjs": PLUGIN, "people.csv": "age,gender\n30,F\n40,F\n50,M\n65,M\n", [name]: text };
  for (const [file, content] of Object.entries(files)) writeFileSync(join(folder, file), content);
  const { document } = await vscode.window.showTextDocument(vscode.Uri.file(join(folder, name)));
  return {
    document,
    folder,
    uri: document.uri,
    after: (words) => document.positionAt(document.getText().indexOf(words) + words.length),
  };
}

async function until(test) {
  while (!(await test())) await new Promise((resolve) => setTimeout(resolve, 100));
}

describe("the extension", () => {
  before(() => vscode.extensions.getExtension("evenhand.evenhand-vscode").activate());
  afterEach(() => executeCommand("workbench.action.closeAllEditors"));

  it("completes and explains a third party's options", async () => {
    const { uri, after } = await openAudit(AUDIT, "second.audit.yaml");
    const { items } = await executeCommand("vscode.executeCompletionItemProvider", uri, after("shade: "));
    assert.deepEqual(
      items.map(({ label }) => label.label),
      ["light", "dark"],
    );
    const [hover] = await executeCommand("vscode.executeHoverProvider", uri, after("shad"));
    assert.match(hover.contents[0].value, /How it looks/);
  });

  it("links paths, and finds where a name is defined", async () => {
    const { uri, after } = await openAudit();
    const links = await executeCommand("vscode.executeLinkProvider", uri);
    assert.deepEqual(
      links.map(({ target }) => basename(target.fsPath)),
      ["plugin.mjs", "people.csv"],
    );
    const [definition] = await executeCommand("vscode.executeDefinitionProvider", uri, after("dataset: peo"));
    assert.equal(definition.targetRange.start.line, 2);
  });

  it("checks unsaved text, and fixes a near miss", async () => {
    const { document, uri, after } = await openAudit();
    const edit = new vscode.WorkspaceEdit();
    edit.insert(uri, after("group: gender"), "r");
    await vscode.workspace.applyEdit(edit);
    await until(() => vscode.languages.getDiagnostics(uri).length);
    const [{ range }] = vscode.languages.getDiagnostics(uri);
    assert.equal(document.getText(range), "genderr");
    const [fix] = await executeCommand("vscode.executeCodeActionProvider", uri, range, "quickfix");
    await vscode.workspace.applyEdit(fix.edit);
    await document.save();
    assert.equal(document.getText(), AUDIT);
    await until(() => vscode.languages.getDiagnostics(uri).length === 0);
  });

  it("shows a fault in a table on that table's line, until the table is put right", async () => {
    const { folder, uri } = await openAudit();
    const table = vscode.Uri.file(join(folder, "people.csv"));
    await executeCommand("vscode.executeHoverProvider", uri, new vscode.Position(0, 0));
    writeFileSync(table.fsPath, "age,gender\n30,F\nold,M\n");
    await until(() => vscode.languages.getDiagnostics(table).length);
    assert.equal(vscode.languages.getDiagnostics(table)[0].range.start.line, 2);
    writeFileSync(table.fsPath, "age,gender\n30,F\n31,M\n");
    await until(() => vscode.languages.getDiagnostics(table).length === 0);
  });

  it("runs one metric from its CodeLens, and opens the panel", async () => {
    const { uri } = await openAudit();
    const { command } = (await executeCommand("vscode.executeCodeLensProvider", uri)).find((lens) =>
      /Run metric/.test(lens.command.title),
    );
    const file = await executeCommand(command.command, ...command.arguments);
    assert.deepEqual(
      JSON.parse(readFileSync(file.fsPath, "utf8")).results.map(({ findings }) => findings),
      [["Found."]],
    );
    await until(() =>
      vscode.window.tabGroups.all.some(({ tabs }) =>
        tabs.some(({ input }) => input?.viewType === "evenhand.results"),
      ),
    );
  });

  it("saves only the audit's own files, and keeps its runs when it is renamed", async () => {
    const { folder, uri } = await openAudit();
    const [table, notes, renamed] = ["people.csv", "notes.txt", "ages.audit.yaml"].map((name) =>
      vscode.Uri.file(join(folder, name)),
    );
    writeFileSync(notes.fsPath, "");
    const documents = await Promise.all(
      [table, notes].map((each) => vscode.workspace.openTextDocument(each)),
    );
    const edit = new vscode.WorkspaceEdit();
    for (const document of documents) edit.insert(document.uri, new vscode.Position(5, 0), "70,M\n");
    await vscode.workspace.applyEdit(edit);
    const file = await executeCommand("evenhand.run", uri, "mine");
    assert.deepEqual(
      documents.map(({ isDirty }) => isDirty),
      [false, true],
    );
    await documents[1].save();

    const rename = new vscode.WorkspaceEdit();
    rename.renameFile(uri, renamed);
    await vscode.workspace.applyEdit(rename);
    await until(() => readFileSync(join(file.fsPath, "../evenhand-run.json"), "utf8").includes("ages.audit"));
  });

  it("leaves another program's audit.yaml alone", async () => {
    const { uri } = await openAudit("apiVersion: audit.k8s.io/v1\nkind: Policy\n");
    assert.deepEqual(await executeCommand("vscode.executeCodeLensProvider", uri), []);
  });
});
