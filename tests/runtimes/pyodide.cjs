// Usage: node pyodide.cjs SCRIPT ARGUMENT. Runs a Python script of the current folder in Pyodide.
const { loadPyodide } = require("../../.runtimes/node_modules/pyodide");

loadPyodide().then((pyodide) => {
  pyodide.FS.mkdir("/here");
  pyodide.FS.mount(pyodide.FS.filesystems.NODEFS, { root: process.cwd() }, "/here");
  pyodide.runPython(`
import os, runpy, sys
os.chdir("/here")
sys.path.insert(0, "/here")
sys.argv = ${JSON.stringify(process.argv.slice(2))}
runpy.run_path(sys.argv[0], run_name="__main__")`);
});
