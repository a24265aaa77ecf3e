import { startChartThread } from "./chart-thread.js";

const args = process.argv.slice(2);
// The thread starts first, so that it loads its code while this one loads the command line.
const draw = args[0] === "run" ? startChartThread(new URL("chart-worker.js", import.meta.url)) : undefined;
const { main } = await import("./program.js");

// A reader may close the pipe early: `head` does, and Ctrl-C ends `tee`. The run still has its answers and files to write.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

// A plugin may have left a timer or a socket open, so exit as soon as the output has drained.
void main(args, draw).then((exitCode) =>
  process.stderr.write("", () => process.stdout.write("", () => process.exit(exitCode))),
);
