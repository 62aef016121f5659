// Runs one of the programs of the package that npm chose for this system.

const { spawn } = require("node:child_process");

function fail(message) {
  console.error(`cgd: ${message}`);
  process.exit(1);
}

function find(name) {
  const system = `${process.platform}-${process.arch}`;
  try {
    return require.resolve(`cgd-${system}/bin/${name}${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`the package cgd-${system} is missing; install cgd with its optional dependencies, or build it with cargo`);
  }
}

module.exports = (name) => {
  // `cgctl doctor` then knows this script on the PATH for its own.
  const env = { ...process.env, CGD_LAUNCHER: process.argv[1] };
  const child = spawn(find(name), process.argv.slice(2), { stdio: "inherit", env });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  child.on("error", (error) => fail(`cannot run ${name}: ${error.message}`));
  child.on("exit", (code) => process.exit(code ?? 1));
};
