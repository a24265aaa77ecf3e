// The suite that runs inside the editor's extension host, in an empty workspace: on a desktop, or in code-server.
const Mocha = require("mocha");

exports.run = () =>
  new Promise((resolve, reject) => {
    const timeout = 2000 * Number(process.env.EDITOR_WAIT_SECONDS ?? 45);
    const mocha = new Mocha({ timeout, color: false }).addFile(require.resolve("./extension.cjs"));
    mocha.run((failures) => (failures ? reject(new Error(`${failures} failed.`)) : resolve()));
  });
